//go:build ros2

package ros

import (
	"cmp"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/ros/nav2goal"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/store/missions"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/sim"
)

func (p *process) deliberator() error {
	var giveUpAfter time.Duration
	var folder string
	var control Control
	serveNav2 := !p.overNav2
	n, err := p.node("deliberator", ros2.Parameter{
		Name: "give_up_after", Value: &giveUpAfter, Live: true,
		Description: "Seconds for which a goal may stay unreachable. The default is the scenario's, or 300.",
		Check: func() error {
			if giveUpAfter <= 0 {
				return errors.New("it must be above 0")
			}
			return nil
		},
	}, stateParameter(&folder, "the journal"), ros2.Parameter{
		Name: "strategy", Value: &control.Strategy,
		Description: "Of control: deterministic, random, nhs, shs or rl. Empty is the scenario's, or shs.",
	}, ros2.Parameter{
		Name: "policy", Value: &control.Policy, Description: `A file that "milou train" has written, for rl.`,
	}, ros2.Parameter{
		Name: "reconsider", Value: &control.Reconsider,
		Description: "When to think again: adaptive, bold or cautious. Empty is the scenario's, or adaptive.",
	}, ros2.Parameter{
		Name: "nav2_interfaces", Value: &serveNav2,
		Description: "Serve goal_pose and Nav2's actions. It must be false where Nav2 itself runs.",
	})
	if err != nil {
		return err
	}
	giveUpAfter = cmp.Or(giveUpAfter, n.GiveUpAfter)

	config := deliberator.Config{Site: n.Site, SiteName: n.common.Site, GiveUpAfter: &giveUpAfter}
	if model := n.Robot.Model; model != nil {
		config.Speed, config.BatteryInPercent = model.Speed.Linear, model.Base == robot.TurtleBot3
		config.Capacity, config.Reach = model.Capacity, model.Body.Reach()
	}
	if began := time.Now(); !n.Simulated() {
		config.Steady = func() time.Duration { return time.Since(began) }
	}
	if config.Control, err = control.Override(n.Control); err != nil {
		return err
	}
	config.Name = n.Robot.Name
	config.Seed = uint64(n.Wall().Now())
	if n.Member != "" {
		config.Team = &deliberator.Team{Life: config.Seed, Mates: n.Names()[1:]}
	}
	store, err := n.openJournal(folder)
	if err != nil {
		return err
	}

	n.keeper.Recall(n.key, n.recallTime, func(saved []byte) {
		n.WhenClocked(func() {
			running := reload.StartDeliberator(n, config, store)
			if n.Simulated() {
				sim.TimeOfDay(n, &n.Scenario)
			} else {
				realtime.TellTime(n.Wall())
			}
			if serveNav2 {
				nav2goal.Start(n, ros2.Installed, n.Site, n.Robot.Model == nil || n.Robot.Model.Reverses())
			}
			p.stops = append(p.stops, running.Stop, store.Wait)
			n.examine(func() string { return running.Fault() })
			n.leadReloads(running)
			n.keepGoals(saved)
		})
	})
	return nil
}

// openJournal opens the journal of missions, which is in memory if there is to be no folder. It
// stays open until the process ends.
func (n *node) openJournal(folder string) (*missions.Store, error) {
	folder = n.stateFolder(folder)
	if folder == "" {
		return missions.InMemory(n.process.bus.Post), nil
	}
	n.Log().Info("keeping a journal", zap.String("folder", folder))
	return missions.Open(folder, n.process.bus.Post)
}

// keepGoals resumes the saved goals, if there are any, and saves them from then on.
func (n *node) keepGoals(saved []byte) {
	if saved != nil {
		if count, err := n.ResumeGoals(saved); err != nil {
			n.Log().Warn("the checkpoint cannot be read", zap.Error(err))
		} else if count > 0 {
			n.Log().Info("carrying on from before the restart", zap.Int("goals", count))
		}
	}

	var revision uint64
	n.BeforeAnswering(n.keeper.Flush)
	n.keep(func() []byte {
		if latest := n.GoalsRevision(); latest != revision {
			var err error
			saved, err = n.SaveGoals()
			n.process.bus.Fail(err)
			revision = latest
		}
		return saved
	})
}
