package reload

import (
	"cmp"
	"errors"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/run/relay"
	"github.com/milou-robot/milou/internal/store/missions"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// Deliberator is a deliberator that can be started afresh from its journal.
type Deliberator struct {
	*deliberator.Node // the present one

	// Dead is set if the robot's nodes have been killed. A reload then passes it by.
	Dead bool

	// Model is the robot's. If it is nil, a reload cannot check that the robot keeps its ways.
	Model *robot.Model

	port    *relay.Port
	config  deliberator.Config
	journal *missions.Store
	retired bool
	tally   meta.Tally         // of the earlier deliberators
	saved   *deliberator.Saved // what the journal held when it was last read
}

// StartDeliberator starts a deliberator on a journal. With none, it cannot be started afresh.
func StartDeliberator(port bus.Port, config deliberator.Config, journal *missions.Store) *Deliberator {
	d := &Deliberator{port: relay.New(port), config: config, journal: journal}
	if journal == nil {
		d.Node = deliberator.Start(port, config)
		return d
	}
	config.Journal, config.Saved = journal, journal.Saved
	d.Node = deliberator.Start(d.port, config)
	return d
}

// Stop is the present deliberator's.
func (d *Deliberator) Stop() {
	if !d.retired {
		d.Node.Stop()
	}
}

// Tally is that of all the deliberators so far.
func (d *Deliberator) Tally() meta.Tally {
	sum := d.tally
	sum.Add(d.Node.Tally())
	return sum
}

func (d *Deliberator) check(next *site.Site) error {
	if d.config.Site.Policy != nil || next.Policy != nil {
		return errors.New("a synthesised policy holds only from the robot's start; restart the robot")
	}
	return d.CheckLoads(next)
}

func (d *Deliberator) busy() string {
	switch busy := d.Busy(); {
	case d.Dead || busy == "":
		return ""
	case d.config.Team != nil:
		return d.config.Name + ": " + busy
	default:
		return busy
	}
}

func (d *Deliberator) retire() {
	if !d.Dead {
		d.retired = true
		d.Retire()
		d.port.End()
	}
}

// readJournal reads what the journal holds, and checks it against a site. If the deliberator has retired,
// that is after its last write.
func (d *Deliberator) readJournal(b Bus, old, next *ways, unreleased []msgs.MissionGoal) (err error) {
	var at position
	var placed bool
	var read func() (map[string][]byte, error)
	for read == nil {
		err = b.Do(func() error {
			at.floor, at.Point, placed = d.Where()
			placed = placed && !d.Dead
			if !d.retired || !d.journal.Writing() {
				read = d.journal.Reader()
			}
			return nil
		})
		if err != nil {
			return err
		}
		if read == nil {
			time.Sleep(time.Millisecond)
		}
	}

	entries, err := read()
	if err != nil {
		return err
	}
	if d.saved, err = deliberator.Read(entries); err != nil {
		return err
	}

	work := deliberator.Work{Robot: d.config.Name, Saved: d.saved, Unreleased: unreleased}
	err = cmp.Or(deliberator.CheckPending(d.saved, work.Robot, next.site), work.CheckZone(old.site, next.site))
	if err != nil || !placed || d.Model == nil {
		return err
	}
	return checkWays(old, next, at, work.Needs(old.site, next.site))
}

// resume starts the next deliberator.
func (d *Deliberator) resume() {
	const nextLife = 1 << 32 // far from the lives of the next runs

	if !d.retired {
		return
	}
	if team := d.config.Team; team != nil {
		d.config.Team = &deliberator.Team{Life: team.Life + nextLife, Mates: team.Mates}
	}
	config := d.config
	config.Journal, config.Saved = d.journal, d.saved
	d.retired, d.saved, d.tally = false, nil, d.Tally()
	d.port.Begin(func() {
		retired := d.Node
		d.Node = deliberator.Start(d.port, config)
		d.Succeed(retired)
	})
}
