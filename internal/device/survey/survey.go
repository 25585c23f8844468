// Package survey describes a ROS 2 base from its own topics, as a robot file. It reads the body from
// robot_description, the lidar from its scans, and the lidar's mount from tf.
package survey

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// Survey collects what a base says of itself.
type Survey struct {
	tree       *tf.Tree
	base, urdf string
	scan       *msgs.LaserScan
}

// Start listens to a base.
func Start(port bus.Port) *Survey {
	s := &Survey{tree: tf.Listen(port)}
	msgs.OdometryTopic.Subscribe(port, func(m msgs.Odometry) {
		s.base = cmp.Or(m.ChildFrameID,
			msgs.BaseFrame)
	})
	msgs.ScanTopic.Subscribe(port, func(m msgs.LaserScan) { s.scan = &m })
	msgs.DescriptionTopic.Subscribe(port, func(m msgs.String) { s.urdf = m.Data })
	return s
}

// Missing says what has yet to come, or returns nil.
func (s *Survey) Missing() error {
	const remedy = "; start the base's driver, or remap the topic with --ros-args -r"

	switch {
	case s.base == "":
		return errors.New("nothing has come on odom" + remedy)
	case s.scan == nil:
		return errors.New("nothing has come on scan" + remedy)
	case s.urdf == "":
		return errors.New("nothing has come on robot_description; publish it, or name a robot file")
	}
	if _, connected := s.tree.Find(s.scan.Header.FrameID, s.base); !connected {
		return fmt.Errorf("tf does not connect the lidar's frame %q to %q", s.scan.Header.FrameID, s.base)
	}
	return nil
}

// Robot is a base as it describes itself.
type Robot struct {
	Remarks []string

	name, body string
	base       robot.Base
	scan       msgs.LaserScan
	mount      geom.Pose
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// Robot returns the description, once nothing is missing.
func (s *Survey) Robot(base robot.Base) (*Robot, error) {
	at, _ := s.tree.Find(s.scan.Header.FrameID, s.base)
	shape, err := readURDF(s.urdf, tf.Name(s.base))
	if err != nil {
		return nil, fmt.Errorf("robot_description: %w; write a robot file by hand (see docs/files.md)", err)
	}

	r := &Robot{
		name: cmp.Or(notInName.ReplaceAllString(shape.name, "_"), "robot"), base: base,
		body: shape.body(at.Point), scan: s.scan.Anticlockwise(at.UpsideDown), mount: at.Pose,
	}
	if len(shape.meshes) > 0 {
		r.Remarks = append(r.Remarks, "the body leaves out the meshes of "+strings.Join(shape.meshes, ", ")+
			"; check it with a tape measure")
	}
	return r, nil
}

// File returns the robot file. The lidar's yaw is the given one, or tf's if that is nil.
func (r *Robot) File(lidarYaw *float64) string {
	const degrees, maxRange = 180 / math.Pi, 30

	step, rays := float64(r.scan.AngleIncrement), len(r.scan.Ranges)
	span := step * float64(rays-1)
	middle := float64(r.scan.AngleMin) + span/2
	if span+1.5*step >= 2*math.Pi {
		span, middle = 2*math.Pi, 0
	}
	yaw := geom.Wrap(*cmp.Or(lidarYaw, &r.mount.Yaw) + middle)

	text := fmt.Sprintf(`# Written by milou doctor.
name: %q
body: %s
# These limits are cautious, and not measured. Raise them to the maker's.
speed: {linear: 0.2, angular: 1}
acceleration: {linear: 0.5, angular: 2}
lidar: {rays: %d, span: %.4gdeg, range: [%.2f, %.2f], mount: [%.3f, %.3f, %.1fdeg]}
`, r.name, r.body, rays, span*degrees, r.scan.RangeMin, min(r.scan.RangeMax, maxRange),
		r.mount.X, r.mount.Y, yaw*degrees)
	if r.base != "" {
		text += fmt.Sprintf("base: %s\n", r.base)
	}
	return text
}

// Model returns the robot that File describes.
func (r *Robot) Model() (*robot.Model, error) {
	file, err := load.Parse("robot_description", []byte(r.File(nil)))
	if err != nil {
		return nil, err
	}
	return file.Model(), nil
}
