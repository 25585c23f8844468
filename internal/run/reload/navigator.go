package reload

import (
	"errors"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/relay"
	"github.com/milou-robot/milou/internal/store/lastpose"
	"github.com/milou-robot/milou/internal/store/learned"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// Navigator is a navigator with its files, which can be started afresh from its pose.
type Navigator struct {
	*navigator.Node // the present one

	// Config may be changed before Start.
	Config navigator.Config

	// OnStart is called as each navigator has started. It may be nil.
	OnStart func()

	port    *relay.Port
	site    *site.Site
	folder  string
	learned *learned.Store  // nil if nothing is kept, or while the navigator is being replaced
	pose    *lastpose.Store // nil if the pose is not kept
}

// OpenNavigator reads what has been learned of a site from a state folder, which may be empty for none.
func OpenNavigator(folder string, s *site.Site, config navigator.Config) (n *Navigator, err error) {
	n = &Navigator{Config: config, site: s, folder: folder}
	if folder != "" {
		n.learned, err = learned.Open(folder, s, &n.Config)
	}
	return n, err
}

// KeepPose has the navigator check the pose that a store holds, and keep its own there. Call it before Start.
func (n *Navigator) KeepPose(store *lastpose.Store, resuming bool) {
	n.pose, n.Config.Last = store, store.ToCheck(n.site, resuming)
}

// Start starts the first navigator.
func (n *Navigator) Start(port bus.Port) {
	n.port = relay.New(port)
	n.start()
	n.Config.Last = nil
	if n.pose != nil {
		n.pose.Follow(port, func() (navigator.LastPose, bool) { return n.LastPose() })
	}
}

func (n *Navigator) start() {
	n.Node = navigator.Start(n.port, n.Config)
	if n.learned != nil {
		n.learned.Follow(n.port)
	}
	if n.OnStart != nil {
		n.OnStart()
	}
}

// Close writes the last of what is kept.
func (n *Navigator) Close() (err error) {
	if n.learned != nil {
		err = n.learned.Close(n.Learned())
	}
	if n.pose != nil {
		err = errors.Join(err, n.pose.Close())
	}
	return err
}

// Take stops the robot, and starts a navigator for a new site. Call it off the bus's goroutine.
func (n *Navigator) Take(b Bus, next *site.Site, atlas *navigator.Atlas) error {
	var saved navigator.Checkpoint
	var kept *learned.Store
	var config navigator.Config
	err := b.Do(func() error {
		n.Stop()
		n.port.End()
		saved, config = n.SaveFor(next), n.Config
		config.Experience, config.MapChanges = n.Learned()
		kept, n.learned = n.learned, nil
		return nil
	})
	if err != nil {
		return err
	}

	kept = n.carryOver(kept, next, &config)
	return b.Do(func() error {
		config.Atlas, config.Floor = atlas, next.On(config.Floor).Floor
		n.Config, n.site, n.learned = config, next, kept
		n.port.Begin(func() {
			n.start()
			n.Restore(saved)
		})
		return nil
	})
}

// carryOver turns what a config holds of the old site into what is known of a new one, and returns the store
// for that.
func (n *Navigator) carryOver(old *learned.Store, next *site.Site, config *navigator.Config) *learned.Store {
	experience, changes := config.Experience, config.MapChanges
	config.Experience, config.MapChanges = nil, nil
	if old != nil {
		closeErr := old.Close(experience, changes)
		kept, err := learned.Open(n.folder, next, config)
		if err := errors.Join(closeErr, err); err != nil {
			n.port.Log().Warn("what is learned of the site is not being kept", zap.Error(err))
		}
		return kept
	}

	for _, floor := range next.EachFloor() {
		known, changed := msgs.Experience{}, msgs.MapChanges{}
		level, before := n.site.Level(floor.Floor), n.site.On(floor.Floor)
		if before.Floor == floor.Floor && before.Bounds == floor.Bounds {
			known = experience[level]
		}
		if before.Floor == floor.Floor && navigator.SameGround(before, floor) {
			changed = changes[level]
		}
		config.Experience = append(config.Experience, known)
		config.MapChanges = append(config.MapChanges, changed)
	}
	return nil
}
