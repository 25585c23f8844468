// Package msgs holds the messages that Milou's nodes exchange, and the names
// that they travel under. The types keep to what a ROS 2 interface can hold:
// no maps, no pointers and no recursion. Stamps and spans are time.Duration.
// Milou's own types are generated from the ROS 2 package in this folder. The
// standard ones are written here, with only the fields that Milou uses.
//
// The package knows no node.
package msgs

//go:generate go run ./internal/msggen

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// The frames of REP 105.
const (
	MapFrame  = "map"
	OdomFrame = "odom"
	BaseFrame = "base_link"
)

// Header is std_msgs/Header.
type Header struct {
	Stamp   time.Duration `cbor:"Stamp"`
	FrameID string        `cbor:"FrameID"`
}

// Float32 is std_msgs/Float32.
type Float32 struct {
	Data float32 `cbor:"Data"`
}

// Vector3 is geometry_msgs/Vector3, and geometry_msgs/Point.
type Vector3 struct {
	X float64 `cbor:"X"`
	Y float64 `cbor:"Y"`
	Z float64 `cbor:"Z"`
}

// Quaternion is geometry_msgs/Quaternion.
type Quaternion struct {
	X float64 `cbor:"X"`
	Y float64 `cbor:"Y"`
	Z float64 `cbor:"Z"`
	W float64 `cbor:"W"`
}

// Pose is geometry_msgs/Pose.
type Pose struct {
	Position    Vector3    `cbor:"Position"`
	Orientation Quaternion `cbor:"Orientation"`
}

// PlanarPose returns the pose on the floor at (x, y), facing yaw.
func PlanarPose(x, y, yaw float64) Pose {
	sin, cos := math.Sincos(yaw / 2)
	return Pose{Vector3{X: x, Y: y}, Quaternion{Z: sin, W: cos}}
}

// Planar returns the pose's position and heading on the floor. It is the inverse of PlanarPose.
func (p Pose) Planar() (x, y, yaw float64) {
	q := p.Orientation
	yaw = math.Atan2(2*(q.W*q.Z+q.X*q.Y), q.W*q.W+q.X*q.X-q.Y*q.Y-q.Z*q.Z)
	return p.Position.X, p.Position.Y, yaw
}

// PoseStamped is geometry_msgs/PoseStamped.
type PoseStamped struct {
	Header Header `cbor:"Header"`
	Pose   Pose   `cbor:"Pose"`
}

// Twist is geometry_msgs/Twist.
type Twist struct {
	Linear  Vector3 `cbor:"Linear"`
	Angular Vector3 `cbor:"Angular"`
}

// PlanarTwist returns the twist of a robot that drives and turns on the floor.
func PlanarTwist(linear, angular float64) Twist {
	return Twist{Vector3{X: linear}, Vector3{Z: angular}}
}

// TwistStamped is geometry_msgs/TwistStamped.
type TwistStamped struct {
	Header Header `cbor:"Header"`
	Twist  Twist  `cbor:"Twist"`
}

// Odometry is nav_msgs/Odometry, without the covariances.
type Odometry struct {
	Header       Header `cbor:"Header"`
	ChildFrameID string `cbor:"ChildFrameID"`
	Pose         struct {
		Pose Pose `cbor:"Pose"`
	} `cbor:"Pose"`
	Twist struct {
		Twist Twist `cbor:"Twist"`
	} `cbor:"Twist"`
}

// Path is nav_msgs/Path.
type Path struct {
	Header Header        `cbor:"Header"`
	Poses  []PoseStamped `cbor:"Poses"`
}

// Range is sensor_msgs/Range, from a sonar. Its reading follows REP 117.
type Range struct {
	Header      Header  `cbor:"Header"`
	FieldOfView float32 `cbor:"FieldOfView"`
	MinRange    float32 `cbor:"MinRange"`
	MaxRange    float32 `cbor:"MaxRange"`
	Range       float32 `cbor:"Range"`
}

// LaserScan is sensor_msgs/LaserScan. Its readings follow REP 117.
type LaserScan struct {
	Header         Header    `cbor:"Header"`
	AngleMin       float32   `cbor:"AngleMin"`
	AngleMax       float32   `cbor:"AngleMax"`
	AngleIncrement float32   `cbor:"AngleIncrement"`
	TimeIncrement  float32   `cbor:"TimeIncrement"`
	ScanTime       float32   `cbor:"ScanTime"`
	RangeMin       float32   `cbor:"RangeMin"`
	RangeMax       float32   `cbor:"RangeMax"`
	Ranges         []float32 `cbor:"Ranges"`
}

// Sweep returns the time from the scan's first ray to its last, or 0 if the scan does not say.
func (s LaserScan) Sweep() time.Duration {
	sweep := math.Abs(cmp.Or(float64(s.TimeIncrement)*float64(len(s.Ranges)), float64(s.ScanTime)))
	if !(sweep < 1) {
		return 0
	}
	return time.Duration(sweep * float64(time.Second)).Round(time.Microsecond)
}

// Returns reports whether a ray has measured a range.
func (s LaserScan) Returns(ray int) bool {
	return s.Ranges[ray] >= s.RangeMin && s.Ranges[ray] < s.RangeMax
}

// RayAt returns the ray of an anticlockwise scan that is nearest to a bearing, if the scan covers that.
func (s LaserScan) RayAt(bearing float64) (ray int, covered bool) {
	step := float64(s.AngleIncrement)
	past := bearing - float64(s.AngleMin) + step/2
	rays := (past - 2*math.Pi*math.Floor(past/(2*math.Pi))) / step
	return int(rays), rays >= 0 && rays < float64(len(s.Ranges))
}

// Anticlockwise returns the scan with its rays in the order of rising angles, as
// seen from above. If that reverses them, TimeIncrement is negative.
func (s LaserScan) Anticlockwise(upsideDown bool) LaserScan {
	if upsideDown {
		s.AngleMin, s.AngleMax, s.AngleIncrement = -s.AngleMin, -s.AngleMax, -s.AngleIncrement
	}
	if s.AngleIncrement < 0 {
		s.AngleMin, s.AngleMax = s.AngleMin+s.AngleIncrement*float32(len(s.Ranges)-1), s.AngleMin
		s.AngleIncrement, s.Ranges = -s.AngleIncrement, slices.Clone(s.Ranges)
		s.TimeIncrement = -s.TimeIncrement
		slices.Reverse(s.Ranges)
	}
	return s
}

// Deskew returns an anticlockwise scan as it would have been at the middle of its sweep, given the radians
// that the robot turned during the sweep.
func (s LaserScan) Deskew(turn float64) LaserScan {
	rays := float32(len(s.Ranges))
	stretch := max(float32(turn*math.Copysign(1, float64(s.TimeIncrement))), -rays*s.AngleIncrement/2)
	s.AngleMin, s.AngleMax = s.AngleMin-stretch/2, s.AngleMax+stretch/2
	s.AngleIncrement += stretch / rays
	return s
}

// PoseWithCovarianceStamped is geometry_msgs/PoseWithCovarianceStamped.
type PoseWithCovarianceStamped struct {
	Header Header `cbor:"Header"`
	Pose   struct {
		Pose       Pose        `cbor:"Pose"`
		Covariance [36]float64 `cbor:"Covariance"`
	} `cbor:"Pose"`
}

// Transform is geometry_msgs/Transform.
type Transform struct {
	Translation Vector3    `cbor:"Translation"`
	Rotation    Quaternion `cbor:"Rotation"`
}

// TransformStamped is geometry_msgs/TransformStamped: the pose of a child frame in the header's frame.
type TransformStamped struct {
	Header       Header    `cbor:"Header"`
	ChildFrameID string    `cbor:"ChildFrameID"`
	Transform    Transform `cbor:"Transform"`
}

// TFMessage is tf2_msgs/TFMessage.
type TFMessage struct {
	Transforms []TransformStamped `cbor:"Transforms"`
}

// OccupancyGrid is nav_msgs/OccupancyGrid.
type OccupancyGrid struct {
	Header Header `cbor:"Header"`
	Info   struct {
		Resolution float32 `cbor:"Resolution"`
		Width      uint32  `cbor:"Width"`
		Height     uint32  `cbor:"Height"`
		Origin     Pose    `cbor:"Origin"`
	} `cbor:"Info"`
	Data []int8 `cbor:"Data"`
}

// Clock is rosgraph_msgs/Clock.
type Clock struct {
	Clock time.Duration `cbor:"Clock"`
}

// String is std_msgs/String.
type String struct {
	Data string `cbor:"Data"`
}

// Bool is std_msgs/Bool.
type Bool struct {
	Data bool `cbor:"Data"`
}

// TriggerResponse is the response of std_srvs/Trigger.
type TriggerResponse struct {
	Success bool   `cbor:"Success"`
	Message string `cbor:"Message"`
}

// BatteryState is sensor_msgs/BatteryState. What is not measured is NaN.
type BatteryState struct {
	Header            Header  `cbor:"Header"`
	Voltage           float32 `cbor:"Voltage"`
	Percentage        float32 `cbor:"Percentage"`
	Temperature       float32 `cbor:"Temperature"`
	Current           float32 `cbor:"Current"`
	Charge            float32 `cbor:"Charge"`
	Capacity          float32 `cbor:"Capacity"`
	DesignCapacity    float32 `cbor:"DesignCapacity"`
	PowerSupplyStatus uint8   `cbor:"PowerSupplyStatus"`
	Present           bool    `cbor:"Present"`
}

// The statuses of a battery. 0 is unknown.
const (
	BatteryCharging    = 1
	BatteryDischarging = 2
	BatteryFull        = 4
)
