package skills_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/skills"
)

// docking is what the borrower drives the wheels at. Any command of Milou's replaces it.
var docking = hardware.Velocity{Linear: -0.05}

// lend lends the wheels of a robot at full speed, from 1 s to 3 s. It returns at 2 s.
func lend(t *testing.T) *bench {
	t.Helper()
	b := newBench(t)
	b.RunUntil(time.Second)
	msgs.SkillSwitchTopic.Publisher(b.Port("test"))(msgs.SkillSwitch{LendWheels: true, Lease: 2 * time.Second})

	b.RunUntil(b.Now() + skills.Period)
	if b.driven != (hardware.Velocity{}) {
		t.Fatalf("the wheels were lent at %v", b.driven)
	}
	b.RunUntil(1200 * time.Millisecond)
	b.driven = docking
	b.RunUntil(2 * time.Second)
	if b.driven != docking || b.node.Status().Hold != "" {
		t.Fatalf("lent wheels are driven at %v, with the status %+v", b.driven, b.node.Status())
	}
	return b
}

func TestLentWheelsAreTakenBackAndStoppedAtOnce(t *testing.T) {
	for name, interrupt := range map[string]func(*bench){
		"the emergency stop": func(b *bench) {
			msgs.EmergencyStopTopic.Publisher(b.Port("test"))(msgs.Bool{Data: true})
		},
		"a teleoperator": func(b *bench) {
			msgs.TeleopTopic.Publisher(b.Port("test"))(msgs.PlanarTwist(0.1, 0))
		},
		"a lapsed lease":  func(b *bench) { b.RunUntil(3 * time.Second) },
		"the end of it":   func(b *bench) { msgs.SkillSwitchTopic.Publisher(b.Port("test"))(msgs.SkillSwitch{}) },
		"the node's stop": func(b *bench) { _ = b.node.Stop() },
	} {
		t.Run(name, func(t *testing.T) {
			b := lend(t)
			interrupt(b)
			b.RunUntil(b.Now() + skills.Period)
			if b.driven != (hardware.Velocity{}) {
				t.Errorf("the wheels are at %v", b.driven)
			}

			b.driven = docking
			b.RunUntil(b.Now() + skills.Period)
			if b.driven == docking {
				t.Error("the wheels are still lent")
			}
		})
	}
}

func TestALoanOutlastsAFailedLidarAndThenTheNavigatorDrivesAgain(t *testing.T) {
	b := lend(t)
	b.spoil = func(b *bench) { b.err = errors.New("it is off") }
	b.RunUntil(2900 * time.Millisecond)
	if b.driven != docking || b.node.Status().Hold != "" {
		t.Errorf("the wheels are at %v, with the status %+v", b.driven, b.node.Status())
	}

	b.spoil = func(*bench) {}
	b.RunUntil(4 * time.Second)
	if b.driven != topSpeed {
		t.Errorf("after the loan the wheels are at %v", b.driven)
	}
}

func TestTheWheelsAreNotLentWithoutALease(t *testing.T) {
	b := newBench(t)
	msgs.SkillSwitchTopic.Publisher(b.Port("test"))(msgs.SkillSwitch{LendWheels: true})
	b.RunUntil(time.Second)
	if b.driven != topSpeed {
		t.Errorf("the wheels are at %v", b.driven)
	}
}

// docked is a robot whose battery charges, and whose button is pressed, from 1 s on.
type docked struct{ *bench }

func (d docked) Charge() (hardware.Charge, error) {
	return hardware.Charge{Stamp: d.Now(), Share: 0.5, Charging: d.Now() >= time.Second}, nil
}

func (d docked) Lend() error {
	if d.Now() >= time.Second {
		return hardware.ErrEmergencyStop
	}
	return nil
}

func newDocked(t *testing.T) docked {
	t.Helper()
	d := docked{&bench{Bus: local.New(zap.NewNop())}}
	devices := hardware.Devices{Wheels: d, Sonar: d, Lidar: d, Battery: d}

	var err error
	if d.node, err = skills.Start(d.Port("skills"), model, devices); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestTheRobotsOwnButtonLatchesWhileTheWheelsAreLent(t *testing.T) {
	d := newDocked(t)
	msgs.SkillSwitchTopic.Publisher(d.Port("test"))(msgs.SkillSwitch{LendWheels: true, Lease: time.Minute})
	d.RunUntil(time.Second / 2)

	d.driven = docking
	d.RunUntil(time.Second)
	if !d.node.Latched() || d.driven != (hardware.Velocity{}) {
		t.Errorf("the wheels are at %v, with the status %+v", d.driven, d.node.Status())
	}
}

func TestABatteryIsSaidToChargeOnlyIfItsDriverSaysSo(t *testing.T) {
	d := newDocked(t)
	var statuses []uint8
	msgs.BatteryTopic.Subscribe(d.Port("test"), func(state msgs.BatteryState) {
		statuses = append(statuses, state.PowerSupplyStatus)
	})
	d.RunUntil(1500 * time.Millisecond)
	if !slices.Equal(statuses, []uint8{0, msgs.BatteryCharging}) {
		t.Errorf("got %v", statuses)
	}
}
