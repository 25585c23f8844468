//go:build ros2

package ros

import (
	"cmp"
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
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/msgs"
)

// defaultRecallTime is how long a node waits at the start for its checkpoint. It is longer than
// DDS takes to find the other nodes.
const defaultRecallTime = 2 * time.Second

// nodeParameters lists the parameters that only some nodes have. One file can set them for all nodes.
var nodeParameters = []string{
	"base_frame", "cmd_vel_stamped", "frames", "give_up_after", "listen", "missions", "nav2_interfaces",
	"policy", "reconsider", "seed", "simulate_skills", "simulate_staff", "sonar_topics", "speedup", "state",
	"strategy",
	"window", "fleet", "rmf",
}

// process is the nodes that run together.
type process struct {
	bus            *ros2.Bus
	extensions     Own
	hasWorld       bool              // the process runs sim or gazebo
	hasConsole     bool              // the process runs the console
	overNav2       bool              // the process runs the nav2 node
	simulated      bool              // the default of use_sim_time
	hasAllNodes    bool              // the process runs every node, so no other holds a checkpoint
	setups         map[string]*Setup // the files that have been read, by node.key
	hasDeliberator bool
	first          *node // the first node of the process
	offBus         reload.Bus
	followers      []*siteFollower // the nodes that take part in a reload, but for the deliberator
	stops          []func()        // called in order at the end; each node adds its own, which stop the wheels
}

// node is what each of Milou's nodes has on ROS 2.
type node struct {
	*ros2.Node
	*Setup
	process *process

	common     CommonParameters
	key        string // the common parameters as text; a checkpoint with another key is not used
	keeper     *checkpoint.Keeper
	recallTime time.Duration
	remotes    map[[3]string]*ros2.Remote // the clients of skills, by action, service and type
}

// Run runs nodes until the context is done. However it ends, the wheels stop.
func Run(ctx context.Context, names []string, own Own, rosArgs []string) (err error) {
	if slices.Contains(names, "nav2") && (slices.Contains(names, "navigator") ||
		slices.Contains(names, "skills")) {
		return errors.New(`the nav2 node takes the place of the navigator and the skills; run "nav2 deliberator"`)
	}
	b, err := ros2.Open(rosArgs)
	if err != nil {
		return err
	}
	robotNodes := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return name == "console" || name == "building"
	})
	p := &process{
		bus: b, extensions: own, setups: map[string]*Setup{},
		hasWorld:    slices.Contains(names, "sim") || slices.Contains(names, "gazebo"),
		hasAllNodes: len(robotNodes) >= len(Names), overNav2: slices.Contains(names, "nav2"),
		hasConsole: slices.Contains(names, "console"), hasDeliberator: slices.Contains(names, "deliberator"),
		offBus: reload.Bus{Post: b.Post, Ended: ctx.Done()},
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
		"sim": p.sim, "gazebo": p.gazebo, "nav2": p.nav2, "building": p.building,
		"skills": p.skills, "navigator": p.navigator, "deliberator": p.deliberator, "console": p.console,
	}
	for _, name := range names {
		if err := starts[name](); err != nil {
			return err
		}
	}
	if err := b.CheckSettings(slices.Concat(Names, Optional), nodeParameters); err != nil {
		return err
	}
	if own.Reloads != nil && p.first != nil {
		go p.reloadOnSignal(p.first, msgs.ReloadService.Client(p.first), own.Reloads)
	}
	return b.Spin(ctx)
}

// node makes a node with the common parameters and the given ones, and reads the files that they name.
func (p *process) node(name string, own ...ros2.Parameter) (*node, error) {
	var common CommonParameters
	n := &node{process: p, recallTime: defaultRecallTime, remotes: map[[3]string]*ros2.Remote{}}
	if p.hasAllNodes {
		n.recallTime = 0
	}

	var err error
	n.Node, err = p.bus.Node(name, p.simulated, append([]ros2.Parameter{{
		Name: "site", Value: &common.Site,
		Description: `A scenario, site or ROS map file, or "topic" for the map topic. Empty is the demo factory.`,
	}, {
		Name: "robot", Value: &common.Robot,
		Description: "A built-in model or a robot file. Empty is the scenario's.",
	}, {
		Name: "start", Value: &common.Start,
		Description: "The robot's x, y and yaw at the start. Empty is the scenario's, or else unknown.",
	}, {
		Name: "floor", Value: &common.Floor,
		Description: "The floor of the start. Empty is the scenario's, or else the first.",
	}, {
		Name: "team", Value: &common.Team,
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

	common.Namespace = path.Dir(n.Name())
	common = common.Resolved()
	n.common, n.key = common, fmt.Sprint(common)
	if n.Setup = p.setups[n.key]; n.Setup == nil {
		if n.Setup, err = n.readSetup(); err != nil {
			return nil, err
		}
		n.Files = reload.FilesAt(n.sources)
		p.setups[n.key] = n.Setup
	}
	aliasTopics(n.Node, n.Robot.Model)
	if common.Site == "" && common.Robot == "" {
		n.Log().Info("no site or robot is set, so this is the demo factory")
	}

	p.first = cmp.Or(p.first, n)
	n.keeper = checkpoint.Start(n.Wall(), name)
	return n, nil
}

// examine reports what fault returns as an error in /diagnostics, unless that is empty.
func (n *node) examine(fault func() string) {
	n.Examine(func() ros2.Finding { return ros2.Finding{Level: ros2.Error, Text: fault()} })
}

// keep has the node's state checkpointed whenever it changes, and once more as the process ends.
func (n *node) keep(save func() []byte) {
	n.keeper.Keep(save)
	n.process.stops = append(n.process.stops, n.keeper.Flush)
}

// resume recalls the node's checkpoint, and hands when a function that calls begin. So when
// decides the moment at which the node starts. The state that begin is given is nil if there was
// no checkpoint. The function that begin returns gives the state for later checkpoints.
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
