package gazebo

import (
	"errors"
	"fmt"
	"math"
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
	// requestTimeout is how long Gazebo may take to answer a request.
	requestTimeout = 5 * time.Second

	// sameCollision is how long the robot must be clear of contact before the next counts as a new collision.
	sameCollision = time.Second
)

// simulation is a scenario in a running Gazebo. It moves the doors and obstacles, and publishes the
// robot's true pose and contacts.
type simulation struct {
	*server
	node                  gz.Node
	clock, pose, contacts gz.Latest

	timeline sim.Timeline
	models   []staticModel
	solid    []bool // for each of the models, whether it is above the floor in Gazebo

	at        geom.Pose
	moving    bool
	touchedAt time.Duration

	publishPose  func(sim.Truth)
	publishEvent func(msgs.WorldEvent)
}

func newSimulation(
	port bus.Port, s *scenario.Scenario, options Options, partition string, paused bool,
) (*simulation, error) {
	node, err := gz.Open(partition)
	if err != nil {
		return nil, err
	}

	atStart := sim.NewTimeline(s)
	atStart.Advance(0, s.Robot.Start)
	g := &simulation{
		node: node, timeline: sim.NewTimeline(s), models: movableModels(s), solid: atStart.Solid(),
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

func (g *simulation) request(service, messageType string, message gz.Message) error {
	return g.node.Request("/world/"+worldName+"/"+service, messageType, message, requestTimeout)
}

// play publishes the truth, and makes the changes that are due at an age of the scenario.
func (g *simulation) play(stamp, age time.Duration) error {
	const restMotion = 0.001 // m and rad in a cycle

	header := msgs.Header{Stamp: stamp, FrameID: msgs.MapFrame}
	if message, fresh := g.pose.Take(); fresh {
		move := g.at.MoveTo(message.Pose())
		g.at = message.Pose()
		g.moving = move.Length() > restMotion || math.Abs(move.Yaw) > restMotion
	}
	g.publishPose(sim.Truth{Header: header, Pose: msgs.PlanarPose(g.at.X, g.at.Y, g.at.Yaw)})

	if message, fresh := g.contacts.Take(); fresh {
		if stamp-g.touchedAt > sameCollision {
			model := otherModel(message.Touching())
			text := fmt.Sprintf("collision with %s at (%.2f, %.2f)", model, g.at.X, g.at.Y)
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
			if err := g.request("set_pose", gz.PoseType, gz.Lift(g.models[i].Name, heightOf(solid))); err != nil {
				return err
			}
		}
	}
	return nil
}

// otherModel returns the name of the model that the robot touches, given the full names of the two
// collision shapes.
func otherModel(first, second string) string {
	model, _, _ := strings.Cut(first, "::")
	if model == driver.Model {
		model, _, _ = strings.Cut(second, "::")
	}
	return model
}

func (g *simulation) close() {
	g.server.close()
	g.node.Close()
}
