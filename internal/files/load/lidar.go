package load

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const maxLidars = 4

var topicName = regexp.MustCompile(`^(/|~/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$`)

// lidarModels are the makes of lidar that a robot file can name. Each sees all round.
var lidarModels = map[string]robot.Lidar{
	"rplidar": {Rays: 1080, MinRange: 0.15, MaxRange: 12, Quirks: robot.Quirks{
		Period: 140 * time.Millisecond, Failed: new(math.Inf(1)), Backwards: true,
	}},
	"lds01": {Rays: 360, MinRange: 0.12, MaxRange: 3.5, Quirks: robot.Quirks{
		Period: 200 * time.Millisecond, Failed: new(0.0), StampsEnd: true,
	}},
	"lds02": {Rays: 250, MinRange: 0.16, MaxRange: 8, Quirks: robot.Quirks{
		Period: 200 * time.Millisecond, Failed: new(math.NaN()), StampsEnd: true, RaySpread: 12,
	}},
	"ld06": {Rays: 450, MinRange: 0.02, MaxRange: 12, Quirks: robot.Quirks{
		Period: 100 * time.Millisecond, Failed: new(math.NaN()), StampsEnd: true,
		StampJitter: 100 * time.Millisecond, RaySpread: 6,
	}},
}

// readLidars reads one lidar, or a list of them.
func readLidars(v yamlfile.Value, body robot.Body) (first *robot.Lidar, more []*robot.Lidar) {
	var lidars []*robot.Lidar
	var topics []string
	items := []yamlfile.Value{v}
	if v.IsList() {
		items = v.List(maxLidars)
	}
	for i, item := range items {
		lidar := readLidar(item, body)
		topic := msgs.LidarTopic(i, lidar.Topic).Name
		if slices.Contains(topics, topic) {
			item.Failf("two lidars have the topic %s; give each its own", topic)
		}
		lidars, topics = append(lidars, lidar), append(topics, topic)
	}
	if len(lidars) == 0 {
		v.Failf("the list of lidars is empty; describe one, or remove the key")
		return nil, nil
	}
	return lidars[0], lidars[1:]
}

// readLidar reads a make's name, or the keys of a lidar. Beside a "model", those override the make's.
func readLidar(v yamlfile.Value, body robot.Body) *robot.Lidar {
	if v.IsScalar() {
		return lidarModel(v)
	}

	v.Only("model", "rays", "span", "range", "mount", "topic")
	lidar, fromScratch := &robot.Lidar{}, !v.Has("model")
	if !fromScratch {
		lidar = lidarModel(v.Key("model"))
	}
	if fromScratch || v.Has("rays") {
		lidar.Rays = v.Key("rays").Int(2, maxRays)
	}
	if fromScratch || v.Has("span") {
		lidar.Span = min(angle(v.Key("span")), 2*math.Pi)
	}
	if lidar.Span < 0.01 {
		v.Key("span").Failf("a span is 1deg to 360deg; a bare number is radians")
	}
	if fromScratch || v.Has("range") {
		lidar.MinRange, lidar.MaxRange = readRange(v.Key("range"))
	}
	if v.Has("mount") {
		lidar.Mount = readMount(v.Key("mount"), body)
	}
	if topic := v.Key("topic"); topic.Given() {
		lidar.Topic = topic.Text("a topic's name")
		if !topicName.MatchString(lidar.Topic) {
			topic.Failf("this is not a ROS 2 name; use letters, digits, _ and /")
		}
	}
	return lidar
}

func lidarModel(v yamlfile.Value) *robot.Lidar {
	if _, known := lidarModels[v.Name()]; !known {
		v.Failf("%s", text.Unknown("lidar", v.Name(), slices.Sorted(maps.Keys(lidarModels))))
	}
	return new(LidarModel(v.Name()))
}

// LidarModel returns a make of lidar that robot files can name.
func LidarModel(name string) robot.Lidar {
	lidar := lidarModels[name]
	lidar.Span = 2 * math.Pi
	return lidar
}
