package msgs

import (
	"cmp"
	"strconv"
	"time"

	"github.com/milou-robot/milou/bus"
)

// Cycle is the control cycle: the period of the navigator's commands and
// reports.
const Cycle = 100 * time.Millisecond

// ReadingLife is how long a sensor's reading stays fresh, unless its source is slow or late. It bridges two
// lost readings at 10 Hz, and has the robot braking within half a second.
const ReadingLife = 350 * time.Millisecond

// EchoLife is how long one sonar's reading stays fresh. A real array fires each sonar in turn,
// which takes up to 0.4 s.
const EchoLife = 450 * time.Millisecond

// MaxRobots is the most robots that a team can have. Any more are not heard.
const MaxRobots = 200

// MaxBatch is the most missions that can be ordered at once.
const MaxBatch = 1000

// AccessLease is how long a request for a door or a lift holds without being repeated.
const AccessLease = 30 * time.Second

// DefaultRobot is the name of a robot that has been given none.
const DefaultRobot = "milou"

// The skills that can be switched off.
const (
	SonarSkill   = "sonar"
	LidarSkill   = "lidar"
	BumperSkill  = "bumper"
	BatterySkill = "battery"
)

// The values of SkillsStatus.Dock.
const (
	Docked   = "docked"
	Undocked = "undocked"
)

// Skills lists the skills that can be switched off.
func Skills() []string { return []string{SonarSkill, LidarSkill, BumperSkill, BatterySkill} }

// The names that stand for the mission in a Decision to park, and in one to go to a refuge.
const (
	ParkingMission    = "parking"
	EvacuationMission = "evacuation"
)

// Modes lists the modes of a team.
func Modes() []string { return []string{ModeWork, ModePause, ModeEvacuate} }

// Between the outside world and the deliberator.
var (
	MissionAction = bus.Action[MissionGoal, MissionFeedback, MissionResult]{
		Name: "mission", Type: "milou_msgs/action/Mission",
	}
	AmendService = bus.Service[AmendRequest, AmendResponse]{Name: "amend", Type: "milou_msgs/srv/Amend"}

	PauseService = bus.Service[PauseRequest, PauseResponse]{Name: "pause", Type: "milou_msgs/srv/Pause"}
	ModeService  = bus.Service[ModeRequest, ModeResponse]{Name: "mode", Type: "milou_msgs/srv/Mode"}
	CloseService = bus.Service[CloseRequest, CloseResponse]{Name: "close", Type: "milou_msgs/srv/Close"}
	ClearService = bus.Service[ClearRequest, ClearResponse]{Name: "clear_load", Type: "milou_msgs/srv/Clear"}
	ReplyService = bus.Service[ReplyRequest, ReplyResponse]{Name: "reply", Type: "milou_msgs/srv/Reply"}

	SubmitService = bus.Service[SubmitRequest, SubmitResponse]{Name: "submit", Type: "milou_msgs/srv/Submit"}
	QuoteService  = bus.Service[QuoteRequest, QuoteResponse]{Name: "quote", Type: "milou_msgs/srv/Quote"}
	RosterService = bus.Service[RosterRequest, RosterResponse]{Name: "roster", Type: "milou_msgs/srv/Roster"}

	AnswerTopic = bus.Topic[Answer]{Name: "answer", Type: "milou_msgs/msg/Answer"}
	PromptTopic = bus.Topic[Prompt]{Name: "prompt", Type: "milou_msgs/msg/Prompt", Delivery: bus.Latched}
	LoadsTopic  = bus.Topic[Loads]{Name: "loads", Type: "milou_msgs/msg/Loads", Delivery: bus.Latched}

	// The doors and lifts of a building serve all its robots, so their names are absolute.
	AccessTopic = bus.Topic[Access]{
		Name: "/building/access", Type: "milou_msgs/msg/Access", Delivery: bus.Lossy,
	}
	LiftTopic = bus.Topic[LiftState]{
		Name: "/building/lifts", Type: "milou_msgs/msg/LiftState", Delivery: bus.Lossy,
	}

	// FireAlarmTopic has the name that Open-RMF gives it.
	FireAlarmTopic = bus.Topic[Bool]{
		Name: "/fire_alarm_trigger", Type: "std_msgs/msg/Bool", Delivery: bus.Latched,
	}

	TimeOfDayTopic = bus.Topic[TimeOfDay]{Name: "time_of_day", Type: "milou_msgs/msg/TimeOfDay",
		Delivery: bus.Live}

	TimetableTopic = bus.Topic[Timetable]{
		Name: "deliberator/timetable", Type: "milou_msgs/msg/Timetable", Delivery: bus.Latched,
	}
	BlackboardTopic = bus.Topic[Blackboard]{
		Name: "deliberator/blackboard", Type: "milou_msgs/msg/Blackboard", Delivery: bus.Latched,
	}
	DecisionTopic = bus.Topic[Decision]{
		Name: "deliberator/decision", Type: "milou_msgs/msg/Decision", Delivery: bus.Latched,
	}
	BeliefsTopic = bus.Topic[Beliefs]{
		Name: "deliberator/beliefs", Type: "milou_msgs/msg/Beliefs", Delivery: bus.Latched,
	}
	AgendaTopic = bus.Topic[Agenda]{
		Name: "deliberator/agenda", Type: "milou_msgs/msg/Agenda", Delivery: bus.Latched,
	}
	MoveTopic    = bus.Topic[Move]{Name: "deliberator/move", Type: "milou_msgs/msg/Move"}
	ControlTopic = bus.Topic[Control]{Name: "deliberator/control", Type: "milou_msgs/msg/Control"}
	TeamTopic    = bus.Topic[Team]{Name: "deliberator/team", Type: "milou_msgs/msg/Team", Delivery: bus.Latched}
)

// ReloadService has a robot read its site file again. The answer says why a site is refused.
var ReloadService = bus.Service[struct{}, TriggerResponse]{Name: "reload_site", Type: "std_srvs/srv/Trigger"}

// Between the robots of a team. The names are absolute, so that they cross namespaces.
var (
	GossipTopic  = bus.Topic[Gossip]{Name: "/team/gossip", Type: "milou_msgs/msg/Gossip", Delivery: bus.Lossy}
	TrafficTopic = bus.Topic[Traffic]{Name: "/team/traffic", Type: "milou_msgs/msg/Traffic",
		Delivery: bus.Lossy}
)

// Between the deliberator and the navigator.
var (
	IntentionTopic = bus.Topic[Intention]{
		Name: "intention", Type: "milou_msgs/msg/Intention", Delivery: bus.Kept,
	}
	EstimateService = bus.Service[EstimateRequest, EstimateResponse]{
		Name: "estimate", Type: "milou_msgs/srv/Estimate",
	}
	StatusTopic = bus.Topic[NavigatorStatus]{
		Name: "navigator/status", Type: "milou_msgs/msg/NavigatorStatus", Delivery: bus.Kept,
	}
)

// From the navigator to anyone.
var (
	SatisfactionTopic = DegreeTopic("satisfaction")
	AdequacyTopic     = DegreeTopic("adequacy")
	PlanTopic         = bus.Topic[Path]{Name: "plan", Type: "nav_msgs/msg/Path", Delivery: bus.Latched}
	ExperienceTopic   = bus.Topic[Experience]{
		Name: "navigator/experience", Type: "milou_msgs/msg/Experience", Delivery: bus.Latched,
	}
	MapChangesTopic = bus.Topic[MapChanges]{
		Name: "navigator/map_changes", Type: "milou_msgs/msg/MapChanges", Delivery: bus.Latched,
	}
	PreferenceTopic = bus.Topic[Preference]{
		Name: "navigator/preference", Type: "milou_msgs/msg/Preference", Delivery: bus.Live,
	}
	BPlanTopic = bus.Topic[BPlan]{
		Name: "navigator/bplan", Type: "milou_msgs/msg/BPlan", Delivery: bus.Latched,
	}
)

// DegreeTopic returns a topic for a truth value.
func DegreeTopic(name string) bus.Topic[Float32] {
	return bus.Topic[Float32]{Name: name, Type: "std_msgs/msg/Float32", Delivery: bus.Kept}
}

// Between the navigator and the skills.
var (
	CommandTopic = bus.Topic[TwistStamped]{
		Name: "nav_cmd_vel", Type: "geometry_msgs/msg/TwistStamped", Delivery: bus.Live,
	}
	OdometryTopic = bus.Topic[Odometry]{Name: "odom", Type: "nav_msgs/msg/Odometry", Delivery: bus.Live}
	ScanTopic     = bus.Topic[LaserScan]{Name: "scan", Type: "sensor_msgs/msg/LaserScan", Delivery: bus.Live}
)

// Between the skills and anyone.
var (
	SkillAction = bus.Action[SkillGoal, SkillFeedback, SkillResult]{
		Name: "skills/do", Type: "milou_msgs/action/Skill",
	}
	SkillsStatusTopic = bus.Topic[SkillsStatus]{
		Name: "skills/status", Type: "milou_msgs/msg/SkillsStatus", Delivery: bus.Latched,
	}
	SkillSwitchTopic = bus.Topic[SkillSwitch]{Name: "skills/switch", Type: "milou_msgs/msg/SkillSwitch"}
	ContactTopic     = bus.Topic[Contact]{Name: "contact", Type: "milou_msgs/msg/Contact",
		Delivery: bus.Latched}
	BatteryTopic = bus.Topic[BatteryState]{
		Name: "battery_state", Type: "sensor_msgs/msg/BatteryState", Delivery: bus.Kept,
	}

	TeleopTopic        = bus.Topic[Twist]{Name: "teleop_cmd_vel", Type: "geometry_msgs/msg/Twist"}
	EmergencyStopTopic = bus.Topic[Bool]{Name: "emergency_stop", Type: "std_msgs/msg/Bool"}
	ReleaseService     = bus.Service[struct{}, TriggerResponse]{
		Name: "release_emergency_stop", Type: "std_srvs/srv/Trigger",
	}
)

// LidarTopic returns the topic of the lidar with the given index: the named one, or else scan, scan2 and so
// on.
func LidarTopic(index int, name string) bus.Topic[LaserScan] {
	topic := ScanTopic
	if index > 0 {
		topic.Name += strconv.Itoa(index + 1)
	}
	topic.Name = cmp.Or(name, topic.Name)
	return topic
}

// SonarTopic returns the topic of the sonar with the given index.
func SonarTopic(index int) bus.Topic[Range] { return RangeTopic("sonar/s" + strconv.Itoa(index)) }

// RangeTopic returns a topic for a sonar.
func RangeTopic(name string) bus.Topic[Range] {
	return bus.Topic[Range]{Name: name, Type: "sensor_msgs/msg/Range", Delivery: bus.Live}
}

// BaseSonarName returns the topic on which a base is taken to publish a sonar,
// unless the skills are told another.
func BaseSonarName(index int) string { return "base/" + SonarTopic(index).Name }

// From the skills to a base, which takes either Twist or TwistStamped.
var (
	VelocityTopic = bus.Topic[Twist]{Name: "cmd_vel", Type: "geometry_msgs/msg/Twist", Delivery: bus.Live}

	StampedVelocityTopic = bus.Topic[TwistStamped]{
		Name: "cmd_vel", Type: "geometry_msgs/msg/TwistStamped", Delivery: bus.Live,
	}
)

// The standard topics of ROS 2. The tf topics are under the robot's namespace, as in Nav2.
var (
	FramesTopic       = bus.Topic[TFMessage]{Name: "tf", Type: "tf2_msgs/msg/TFMessage"}
	StaticFramesTopic = bus.Topic[TFMessage]{
		Name: "tf_static", Type: "tf2_msgs/msg/TFMessage", Delivery: bus.Latched,
	}
	DescriptionTopic = bus.Topic[String]{
		Name: "robot_description", Type: "std_msgs/msg/String", Delivery: bus.Latched,
	}
	MapTopic = bus.Topic[OccupancyGrid]{
		Name: "map", Type: "nav_msgs/msg/OccupancyGrid", Delivery: bus.Latched,
	}
	InitialPoseTopic = bus.Topic[PoseWithCovarianceStamped]{
		Name: "initialpose", Type: "geometry_msgs/msg/PoseWithCovarianceStamped",
	}
	GoalPoseTopic = bus.Topic[PoseStamped]{Name: "goal_pose", Type: "geometry_msgs/msg/PoseStamped"}
	ClockTopic    = bus.Topic[Clock]{Name: "/clock", Type: "rosgraph_msgs/msg/Clock", Delivery: bus.Live}
)
