//go:build ros2

package ros

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/msgs"
)

// mapFollower hands a node the site anew, whenever its map or one of Nav2's filter masks comes on a
// topic. It prepares them off the nodes' goroutine, one at a time, and of those that come meanwhile it keeps
// the last.
type mapFollower struct {
	*node

	// build prepares a site, and returns the function that has the node use it.
	build func(*site.Site) (use func())

	heard   layers // the latest on the topics
	pending bool   // heard has changed since it was last prepared
	busy    bool
	given   *site.Site // the site without the layers
	current *site.Site
	filters int    // how many times a filter has been heard
	applied int    // that count, when the site in use was prepared
	fault   string // why the latest are not used
}

// layers are the parts of a site that can come on topics. Each is nil until it has.
type layers struct {
	grid           *msgs.OccupancyGrid
	keepOut, speed *nav2msgs.Filter
}

func followMaps(n *node, build func(*site.Site) (use func())) *mapFollower {
	f := &mapFollower{node: n, build: build, given: n.Site, current: n.Site}
	n.examine(func() string { return f.fault })
	if n.Site.AwaitsMap {
		msgs.MapTopic.Subscribe(n, func(message msgs.OccupancyGrid) {
			f.heard.grid, f.pending = &message, true
			f.prepare()
		})
	}
	if ros2.Installed(nav2msgs.FilterInfoType) {
		nav2msgs.FollowFilters(n, func(filter nav2msgs.Filter) {
			if filter.KeepsOut() {
				f.heard.keepOut = &filter
			} else {
				f.heard.speed = &filter
			}
			f.pending = true
			f.filters++
			f.prepare()
		})
	}
	return f
}

// hold says why the robot may not drive: a filter has been announced, and is not in force.
func (f *mapFollower) hold() string {
	if f.applied == f.filters {
		return ""
	}
	return cmp.Or(f.fault, "a filter's mask is being prepared")
}

// over returns a new site with the latest layers. It is called off the bus's goroutine.
func (f *mapFollower) over(next *site.Site) (*site.Site, error) {
	var heard layers
	if err := f.do(func() error { heard = f.heard; return nil }); err != nil {
		return nil, err
	}
	if heard == (layers{}) {
		return next, nil
	}
	return heard.over(next)
}

// rebase notes that the navigator has taken a new site, which with its layers is current. Any layer that has
// come since is then added.
func (f *mapFollower) rebase(given, current *site.Site) {
	f.given, f.current, f.pending = given, current, f.heard != layers{}
	f.prepare()
}

func (f *mapFollower) prepare() {
	if f.busy || !f.pending {
		return
	}
	heard, given, current, filters := f.heard, f.given, f.current, f.filters
	f.pending, f.busy = false, true

	go func() {
		var use func()
		s, err := heard.over(given)
		if err == nil && (!reflect.DeepEqual(s.Map, current.Map) || !reflect.DeepEqual(s.Masks, current.Masks)) {
			use = f.build(s)
		}

		f.process.bus.Post(func() {
			f.busy, f.fault = false, ""
			switch {
			case given != f.given: // the site has been reloaded meanwhile
				use = nil
			case err != nil:
				f.fault = err.Error()
				f.Log().Warn(f.fault)
			default:
				f.current, f.applied = s, filters
			}
			if use != nil {
				use()
			}
			f.prepare()
		})
	}()
}

// over returns a site with the layers added. Its own masks hold too.
func (l layers) over(given *site.Site) (*site.Site, error) {
	s := given.Copy()
	if l.grid != nil {
		m, err := rosmsg.Grid(*l.grid)
		if err != nil {
			return nil, fmt.Errorf("the latest map is not used, because %w", err)
		}
		s = given.WithMap(m)
	}

	for _, filter := range []*nav2msgs.Filter{l.keepOut, l.speed} {
		if filter != nil {
			if err := filter.AddTo(&s.Masks); err != nil {
				return nil, fmt.Errorf("the mask on %s is not used, because %w", filter.FilterMaskTopic, err)
			}
		}
	}
	return s, nil
}
