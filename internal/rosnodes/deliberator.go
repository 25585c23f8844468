//go:build ros2

package rosnodes

import (
	"cmp"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/habits"
	"github.com/milou-robot/milou/nodes/deliberator"
)

func (p *process) deliberator() error {
	var giveUpAfter time.Duration
	n, err := p.node("deliberator", ros2.Parameter{
		Name: "give_up_after", Value: &giveUpAfter, Live: true,
		Description: "Seconds for which a goal may stay unreachable. The default is the scenario's, or 300.",
		Check: func() error {
			if giveUpAfter <= 0 {
				return errors.New("it must be above 0")
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	giveUpAfter = cmp.Or(giveUpAfter, n.GiveUpAfter)

	n.keeper.Recall(n.key, n.recallTime, func(saved []byte) {
		n.WhenClocked(func() {
			running := deliberator.Start(n, deliberator.Config{Site: n.Site, GiveUpAfter: &giveUpAfter})
			habits.Start(n, ros2.Installed(habits.NavigateAction.Type+"_Goal"))
			p.stops = append(p.stops, running.Stop)
			n.examine(running.Fault)
			n.keepGoals(saved)
		})
	})
	return nil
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
