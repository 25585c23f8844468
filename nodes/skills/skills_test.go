package skills_test

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/skills"
)

var model = &robot.Model{
	Body:         robot.Body{Radius: 0.2},
	Speed:        robot.Motion{Linear: 0.5, Angular: 1},
	Acceleration: robot.Motion{Linear: 1, Angular: 4},
	Sonar:        &robot.Sonar{Mounts: []geom.Pose{{}, {Yaw: math.Pi}}, Cone: 0.5, MinRange: 0.1, MaxRange: 5},
	Lidar:        &robot.Lidar{Rays: 7, Span: 3, MaxRange: 10},
}

// bench is a set of devices that report at 10 Hz, and a navigator that asks for
// more speed than the robot has. A test spoils one of them.
type bench struct {
	*local.Bus
	node   *skills.Node
	driven hardware.Velocity

	odometry hardware.Odometry
	echoes   []hardware.Echo
	scan     hardware.Scan
	command  msgs.TwistStamped
	err      error
	spoil    func(*bench)
}

func (b *bench) Drive(v hardware.Velocity) error      { b.driven = v; return nil }
func (b *bench) Odometry() (hardware.Odometry, error) { return b.odometry, nil }
func (b *bench) Echoes() ([]hardware.Echo, error)     { return b.echoes, nil }
func (b *bench) Scan() (hardware.Scan, error)         { return b.scan, b.err }

func rays(reading float64) []float32 {
	return slices.Repeat([]float32{float32(reading)}, model.Lidar.Rays)
}

func newBench(t *testing.T) *bench {
	t.Helper()
	b := &bench{Bus: local.New(zap.NewNop()), spoil: func(*bench) {}}
	port := b.Port("test")
	command := msgs.CommandTopic.Publisher(port)

	port.Every(msgs.Cycle, func() {
		now := b.Now()
		b.odometry = hardware.Odometry{Stamp: now}
		b.echoes = []hardware.Echo{{Stamp: now, Range: math.Inf(1)}, {Stamp: now, Range: math.Inf(-1)}}
		b.scan, b.err = hardware.Scan{Stamp: now, FirstAngle: -1.5, Step: 0.5, Ranges: rays(3)}, nil
		b.command = msgs.TwistStamped{Header: msgs.Header{Stamp: now}, Twist: msgs.PlanarTwist(9, -9)}
		b.spoil(b)
		command(b.command)
	})

	var err error
	if b.node, err = skills.Start(
		b.Port("skills"),
		model,
		hardware.Devices{Wheels: b, Sonar: b, Lidar: b},
	); err != nil {
		t.Fatal(err)
	}
	return b
}

var topSpeed = hardware.Velocity{Linear: 0.5, Angular: -1}

func TestSpeedAndAccelerationAreLimited(t *testing.T) {
	b := newBench(t)
	for now := time.Duration(0); now < time.Second; now += 20 * time.Millisecond {
		before := b.driven
		b.RunUntil(now)
		if b.driven.Linear-before.Linear > 0.02+1e-9 || before.Angular-b.driven.Angular > 0.08+1e-9 {
			t.Fatalf("at %v the wheels went from %v to %v", now, before, b.driven)
		}
	}
	if b.driven != topSpeed {
		t.Errorf("the wheels are at %v, want %v", b.driven, topSpeed)
	}
}

func TestOnAnyFaultTheWheelsStopWithinHalfASecond(t *testing.T) {
	const onset = time.Second
	nan := math.NaN()

	for name, spoil := range map[string]func(*bench){
		"a stale command":           func(b *bench) { b.command.Header.Stamp = onset },
		"a command from the future": func(b *bench) { b.command.Header.Stamp += time.Hour },
		"a command of NaN":          func(b *bench) { b.command.Twist.Angular.Z = nan },
		"stale odometry":            func(b *bench) { b.odometry.Stamp = onset },
		"odometry of NaN":           func(b *bench) { b.odometry.X = nan },
		"one stale sonar":           func(b *bench) { b.echoes[1].Stamp = onset },
		"one sonar of NaN":          func(b *bench) { b.echoes[0].Range = nan },
		"a sonar too few":           func(b *bench) { b.echoes = b.echoes[:1] },
		"a stale scan":              func(b *bench) { b.scan.Stamp = onset },
		"a scan of NaN":             func(b *bench) { b.scan.Ranges = rays(nan) },
		"a scan of +Inf":            func(b *bench) { b.scan.Ranges = rays(math.Inf(1)) },
		"a scan of 0":               func(b *bench) { b.scan.Ranges = rays(0) },
		"a failed lidar":            func(b *bench) { b.err = errors.New("unplugged") },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.RunUntil(onset)

			b.spoil = spoil
			b.RunUntil(onset + 480*time.Millisecond)
			if b.driven != (hardware.Velocity{}) {
				t.Errorf("the wheels are at %v", b.driven)
			}

			b.spoil = func(*bench) {}
			b.RunUntil(onset + 2*time.Second)
			if b.driven != topSpeed {
				t.Errorf("once all is well again, the wheels are at %v", b.driven)
			}
		})
	}
}

func TestAfterShutdownTheWheelsStayStopped(t *testing.T) {
	b := newBench(t)
	b.RunUntil(time.Second)
	if err := b.node.Stop(); err != nil || b.driven != (hardware.Velocity{}) {
		t.Fatalf("stopping gave %v, with the wheels at %v", err, b.driven)
	}
	b.RunUntil(2 * time.Second)
	if b.driven != (hardware.Velocity{}) {
		t.Errorf("later the wheels are at %v", b.driven)
	}
}

func TestEachReadingIsPublishedOnceAndAsItIs(t *testing.T) {
	b := newBench(t)
	var ranges []msgs.Range
	var scans []msgs.LaserScan
	msgs.SonarTopic(1).Subscribe(b.Port("test"), func(m msgs.Range) { ranges = append(ranges, m) })
	msgs.ScanTopic.Subscribe(b.Port("test"), func(m msgs.LaserScan) { scans = append(scans, m) })

	b.RunUntil(950 * time.Millisecond)
	if len(ranges) != 10 || !math.IsInf(float64(ranges[9].Range), -1) || ranges[9].FieldOfView != 0.5 {
		t.Errorf("the sonar published %v", ranges)
	}
	if len(scans) != 10 || scans[9].AngleMax != 1.5 {
		t.Errorf("the lidar published %v", scans)
	}
}

func TestDevicesMustMatchTheRobotFile(t *testing.T) {
	b := newBench(t)
	if _, err := skills.Start(b.Port("other"), model, hardware.Devices{Wheels: b, Sonar: b}); err == nil {
		t.Error("a missing lidar was accepted")
	}
}
