//go:build ros2

package ros

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"
	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/ros/checkpoint"
)

// defaultRecallTime is longer than DDS takes to find the other nodes.
const defaultRecallTime = 2 * time.Second

// anyParameter lists those that only some nodes have. One file can set them for all.
var anyParameter = []string{"cmd_vel_stamped", "give_up_after", "listen", "missions", "policy", "reconsider",
	"seed", "simulate_skills", "sonar_topics", "speedup", "state", "strategy", "window"}

// process is the nodes that run together.
type process struct {
	bus       *ros2.Bus
	own       Own
	hasWorld  bool // it runs sim or gazebo
	simulated bool // the default of use_sim_time
	whole     bool // it has every node
	setups    map[string]*Setup
	stops     []func() // each stops the wheels by one node's means
}

// node is what each of Milou's nodes has on ROS 2.
type node struct {
	*ros2.Node
	*Setup
	process *process

	choices    Choices
	key        string
	keeper     *checkpoint.Keeper
	recallTime time.Duration
}

// Run runs nodes until the context is done. However it ends, the wheels stop.
func Run(ctx context.Context, names []string, own Own, rosArgs []string) (err error) {
	b, err := ros2.Open(rosArgs)
	if err != nil {
		return err
	}
	robotic := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "console" })
	p := &process{
		bus: b, own: own, setups: map[string]*Setup{},
		hasWorld: slices.Contains(names, "sim") || slices.Contains(names, "gazebo"),
		whole:    len(robotic) >= len(Names),
	}
	defer func() {
		for _, stop := range p.stops {
			stop()
		}
		err = errors.Join(err, b.Close())
	}()

	if speedup := b.Setting("speedup"); speedup != nil && slices.Contains(names, "sim") {
		p.simulated = fmt.Sprint(speedup) != "1"
	}

	starts := map[string]func() error{
		"sim": p.sim, "gazebo": p.gazebo,
		"skills": p.skills, "navigator": p.navigator, "deliberator": p.deliberator, "console": p.console,
	}
	for _, name := range names {
		if err := starts[name](); err != nil {
			return err
		}
	}
	if err := b.CheckSettings(slices.Concat(Names, Optional), anyParameter); err != nil {
		return err
	}
	return b.Spin(ctx)
}

// node makes a node with the common parameters and its own, and reads its files.
func (p *process) node(name string, own ...ros2.Parameter) (*node, error) {
	var choices Choices
	n := &node{process: p, recallTime: defaultRecallTime}
	if p.whole {
		n.recallTime = 0
	}

	var err error
	n.Node, err = p.bus.Node(name, p.simulated, append([]ros2.Parameter{{
		Name: "site", Value: &choices.Site,
		Description: `A scenario, site or ROS map file, or "topic" for the map topic. Empty is the demo factory.`,
	}, {
		Name: "robot", Value: &choices.Robot,
		Description: "A built-in model or a robot file. Empty is the scenario's.",
	}, {
		Name: "start", Value: &choices.Start,
		Description: "The robot's x, y and yaw at the start. Empty is the scenario's, or else unknown.",
	}, {
		Name: "team", Value: &choices.Team,
		Description: "Work with other robots, under the name of the namespace. A scenario of several implies it.",
	}, {
		Name: "recall_time", Value: &n.recallTime,
		Description: "Seconds to wait at the start for the state from before a restart. 0 starts afresh.",
		Check: func() error {
			if n.recallTime < 0 {
				return errors.New("it must be 0 or more")
			}
			return nil
		},
	}}, own...)...)
	if err != nil {
		return nil, err
	}

	choices.Namespace = path.Dir(n.Name())
	choices = choices.Resolved()
	n.choices, n.key = choices, fmt.Sprint(choices)
	if n.Setup = p.setups[n.key]; n.Setup == nil {
		if n.Setup, err = choices.Read(); err != nil {
			return nil, err
		}
		p.setups[n.key] = n.Setup
		for _, warning := range n.Warnings {
			n.Log().Warn(warning.Error())
		}
	}
	if choices.Site == "" && choices.Robot == "" {
		n.Log().Info("no site or robot is set, so this is the demo factory")
	}

	n.keeper = checkpoint.Start(n.Wall(), name)
	return n, nil
}

// examine makes an error in /diagnostics of what fault returns, unless that is empty.
func (n *node) examine(fault func() string) {
	n.Examine(func() ros2.Finding { return ros2.Finding{Level: ros2.Error, Text: fault()} })
}

// keep has a node's state kept, up to its last moment.
func (n *node) keep(save func() []byte) {
	n.keeper.Keep(save)
	n.process.stops = append(n.process.stops, n.keeper.Flush)
}

// resume calls begin with the state that the node had before a restart, or with
// nil. The node's state from then on is what the returned function gives.
func resume[State any](n *node, when func(func()), begin func(saved *State) (save func() State)) {
	n.keeper.Recall(n.key, n.recallTime, func(encoded []byte) {
		var saved *State
		if encoded != nil {
			if err := cbor.Unmarshal(encoded, &saved); err != nil {
				n.Log().Warn("starting afresh: the checkpoint cannot be read", zap.Error(err))
				saved = nil
			} else {
				n.Log().Info("carrying on from before the restart")
			}
		}

		when(func() {
			save := begin(saved)
			n.keep(func() []byte {
				encoded, err := cbor.Marshal(save())
				n.process.bus.Fail(err)
				return encoded
			})
		})
	})
}
