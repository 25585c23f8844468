package nav2msgs

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/msgs"
)

// SpeedLimit is nav2_msgs/SpeedLimit. A limit of 0 lifts the last.
type SpeedLimit struct {
	Percentage bool
	SpeedLimit float64
}

// Of returns the limit in m/s for a robot with a top speed, or 0 if there is none.
func (l SpeedLimit) Of(top float64) float64 {
	if l.Percentage {
		return top * l.SpeedLimit / 100
	}
	return l.SpeedLimit
}

// SpeedLimitTopic limits the speed of Nav2's controller.
var SpeedLimitTopic = bus.Topic[SpeedLimit]{Name: "speed_limit", Type: "nav2_msgs/msg/SpeedLimit"}

// FilterInfoType is the type of FilterInfo.
const FilterInfoType = "nav2_msgs/msg/CostmapFilterInfo"

// filterInfoTopics are the name in Nav2's tutorials, and those in Kilted's bringup.
var filterInfoTopics = []string{"costmap_filter_info", "keepout_costmap_filter_info",
	"speed_costmap_filter_info"}

// The types of filter that have a meaning here.
const (
	keepOutFilter = iota
	percentFilter
	absoluteFilter
)

// FilterInfo is nav2_msgs/CostmapFilterInfo.
type FilterInfo struct {
	Type             uint8
	FilterMaskTopic  string
	Base, Multiplier float32
}

// Filter is one of Nav2's costmap filters.
type Filter struct {
	FilterInfo
	Mask *msgs.OccupancyGrid // nil until it has come
}

// KeepsOut reports whether it is a keep-out filter. Any other is a speed filter.
func (f *Filter) KeepsOut() bool { return f.Type == keepOutFilter }

var topicName = regexp.MustCompile(`^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$`)

// FollowFilters calls changed whenever a keep-out or speed filter is announced, and whenever its mask comes.
func FollowFilters(port bus.Port, changed func(Filter)) {
	const maxTopics, maxName = 16, 200

	masks := map[string]*msgs.OccupancyGrid{} // by each topic that is subscribed to
	var keepOut, speed FilterInfo
	onMask := func(topic string, mask msgs.OccupancyGrid) {
		masks[topic] = &mask
		for _, info := range []FilterInfo{keepOut, speed} {
			if info.FilterMaskTopic == topic {
				changed(Filter{info, &mask})
			}
		}
	}

	onInfo := func(info FilterInfo) {
		switch info.Type {
		case keepOutFilter:
			keepOut = info
		case percentFilter, absoluteFilter:
			speed = info
		default:
			return
		}

		topic := msgs.MapTopic
		topic.Name = info.FilterMaskTopic
		valid := len(topic.Name) <= maxName && topicName.MatchString(topic.Name)
		if _, subscribed := masks[topic.Name]; !subscribed && valid && len(masks) < maxTopics {
			masks[topic.Name] = nil
			topic.Subscribe(port, func(mask msgs.OccupancyGrid) { onMask(topic.Name, mask) })
		}
		changed(Filter{info, masks[topic.Name]})
	}
	for _, name := range filterInfoTopics {
		bus.Topic[FilterInfo]{Name: name, Type: FilterInfoType, Delivery: bus.Latched}.Subscribe(port, onInfo)
	}
}

// AddTo has a filter hold beside the masks that there are.
func (f *Filter) AddTo(masks *site.Masks) error {
	if f.Mask == nil {
		return errors.New("it has not come; start its map server")
	}
	mask, err := rosmsg.Mask(*f.Mask)
	if err != nil {
		return err
	}
	if f.KeepsOut() {
		masks.KeepOut, err = mask.Union(masks.KeepOut)
		return err
	}

	speed := &site.SpeedMask{
		Mask: mask, Base: float64(f.Base), Multiplier: float64(f.Multiplier), Percent: f.Type == percentFilter,
		Also: masks.Speed,
	}
	if !geom.Finite(speed.Of(grid.Full)) {
		return fmt.Errorf("its base is %g and its multiplier %g", f.Base, f.Multiplier)
	}
	masks.Speed = speed
	return nil
}
