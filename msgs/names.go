package msgs

import (
	"strconv"
	"time"

	"github.com/milou-robot/milou/bus"
)

// Cycle is the control cycle: the period of the navigator's commands and
// reports.
const Cycle = 100 * time.Millisecond

// ReadingLife is how long a sensor's reading stays fresh. It rides through two
// lost readings at 10 Hz, and has the robot braking within half a second.
const ReadingLife = 350 * time.Millisecond

// Between the outside world and the deliberator.
var (
	MissionAction = bus.Action[MissionGoal, MissionFeedback, MissionResult]{
		Name: "mission", Type: "milou_msgs/action/Mission",
	}
	DecisionTopic = bus.Topic[Decision]{
		Name: "deliberator/decision", Type: "milou_msgs/msg/Decision", Latched: true,
	}
)

// Between the deliberator and the navigator.
var (
	IntentionTopic = bus.Topic[Intention]{
		Name: "intention", Type: "milou_msgs/msg/Intention",
	}
	EstimateService = bus.Service[EstimateRequest, EstimateResponse]{
		Name: "estimate", Type: "milou_msgs/srv/Estimate",
	}
	StatusTopic = bus.Topic[NavigatorStatus]{
		Name: "navigator/status", Type: "milou_msgs/msg/NavigatorStatus",
	}
)

// From the navigator to anyone.
var (
	SatisfactionTopic = bus.Topic[Float32]{Name: "satisfaction", Type: "std_msgs/msg/Float32"}
	AdequacyTopic     = bus.Topic[Float32]{Name: "adequacy", Type: "std_msgs/msg/Float32"}
	PlanTopic         = bus.Topic[Path]{Name: "plan", Type: "nav_msgs/msg/Path", Latched: true}
	BPlanTopic        = bus.Topic[BPlan]{
		Name: "navigator/bplan", Type: "milou_msgs/msg/BPlan", Latched: true,
	}
)

// Between the navigator and the skills.
var (
	CommandTopic = bus.Topic[TwistStamped]{
		Name: "nav_cmd_vel", Type: "geometry_msgs/msg/TwistStamped",
	}
	OdometryTopic = bus.Topic[Odometry]{Name: "odom", Type: "nav_msgs/msg/Odometry"}
	ScanTopic     = bus.Topic[LaserScan]{Name: "scan", Type: "sensor_msgs/msg/LaserScan"}
)

// SonarTopic returns the topic of the sonar with the given index.
func SonarTopic(index int) bus.Topic[Range] {
	return bus.Topic[Range]{Name: "sonar/s" + strconv.Itoa(index), Type: "sensor_msgs/msg/Range"}
}
