package gazebo

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	driver "github.com/milou-robot/milou/hardware/gazebo"
	"github.com/milou-robot/milou/internal/device/gz"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

const (
	// answering is how long Gazebo may take over a request.
	answering = 5 * time.Second

	// sameCollision is how long the robot must be clear for a contact to be a new one.
	sameCollision = time.Second
)

// stage is a scenario in a running Gazebo: it moves the doors and obstacles, and
// publishes Gazebo's word on the robot's pose and contacts.
type stage struct {
	*server
	node                  gz.Node
	clock, pose, contacts gz.Latest

	timeline sim.Timeline
	things   []thing
	solid    []bool // as Gazebo has them

	at        geom.Pose
	moving    bool
	touchedAt time.Duration

	publishPose  func(sim.Truth)
	publishEvent func(msgs.WorldEvent)
}

func newStage(port bus.Port, s *scenario.Scenario, options Options, partition string, paused bool) (*stage,
	error) {
	node, err := gz.Open(partition)
	if err != nil {
		return nil, err
	}

	atStart := sim.NewTimeline(s)
	atStart.Advance(0, s.Robot.Start)
	g := &stage{
		node: node, timeline: sim.NewTimeline(s), things: movables(s), solid: atStart.Solid(),
		at: s.Robot.Start, touchedAt: -2 * sameCollision,
		publishPose: sim.PoseTopic.Publisher(port), publishEvent: sim.EventTopic.Publisher(port),
	}

	err = errors.Join(
		g.clock.Follow(node, "/world/"+worldName+"/clock"),
		g.pose.Follow(node, gz.Topic(driver.Model, "pose")),
		g.contacts.Follow(node, gz.Topic(driver.Model, "contacts")))
	if err == nil {
		g.server, err = launch(s, options, partition, paused)
	}
	if err != nil {
		node.Close()
		return nil, err
	}
	return g, nil
}

func (g *stage) request(service, messageType string, message gz.Message) error {
	return g.node.Request("/world/"+worldName+"/"+service, messageType, message, answering)
}

// play publishes the truth, and makes the changes that are due at an age of the scenario.
func (g *stage) play(stamp, age time.Duration) error {
	const still = 0.001 // m and rad in a cycle

	header := msgs.Header{Stamp: stamp, FrameID: msgs.MapFrame}
	if message, fresh := g.pose.Take(); fresh {
		move := g.at.MoveTo(message.Pose())
		g.at, g.moving = message.Pose(), move.Length() > still || move.Yaw > still || move.Yaw < -still
	}
	g.publishPose(sim.Truth{Header: header, Pose: msgs.PlanarPose(g.at.X, g.at.Y, g.at.Yaw)})

	if message, fresh := g.contacts.Take(); fresh {
		if stamp-g.touchedAt > sameCollision {
			text := fmt.Sprintf("collision with %s at (%.2f, %.2f)", other(message.Touching()), g.at.X, g.at.Y)
			g.publishEvent(msgs.WorldEvent{Header: header, Collision: true, Text: text})
		}
		g.touchedAt = stamp
	}

	for _, change := range g.timeline.Advance(age, g.at) {
		g.publishEvent(msgs.WorldEvent{Header: header, Text: change})
	}
	for i, solid := range g.timeline.Solid() {
		if solid != g.solid[i] {
			g.solid[i] = solid
			if err := g.request("set_pose", gz.PoseType, gz.Lift(g.things[i].Name, heightOf(solid))); err != nil {
				return err
			}
		}
	}
	return nil
}

// other returns the model that is not the robot, of two collisions' full names.
func other(first, second string) string {
	model, _, _ := strings.Cut(first, "::")
	if model == driver.Model {
		model, _, _ = strings.Cut(second, "::")
	}
	return model
}

func (g *stage) close() {
	g.server.close()
	g.node.Close()
}
