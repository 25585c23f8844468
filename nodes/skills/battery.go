package skills

import (
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/msgs"
)

const (
	batteryPeriod = time.Second

	// A battery counts as low from when its charge falls to lowShare until it is back at fairShare.
	// The hysteresis is needed because its voltage sags while the robot drives.
	lowShare, fairShare = 0.15, 0.3
)

// batterySkill publishes the battery's state, and warns when it is low.
type batterySkill struct {
	device      hardware.Battery
	publish     func(msgs.BatteryState)
	publishedAt time.Duration
	warning     string
}

func newBatterySkill(port bus.Port, device hardware.Battery) batterySkill {
	return batterySkill{device: device, publish: msgs.BatteryTopic.Publisher(port), publishedAt: never}
}

func (b *batterySkill) poll(time.Duration) error {
	charge, err := b.device.Charge()
	if err != nil || (charge.Stamp-b.publishedAt).Abs() < batteryPeriod {
		return err
	}

	if charge.Share <= lowShare {
		b.warning = "the battery is low; charge it"
	} else if charge.Share >= fairShare {
		b.warning = ""
	}

	var status uint8 // unknown
	if charge.Charging {
		status = msgs.BatteryCharging
	}

	unmeasured := float32(math.NaN())
	b.publishedAt = charge.Stamp
	b.publish(msgs.BatteryState{
		Header:  msgs.Header{Stamp: charge.Stamp},
		Voltage: float32(charge.Volts), Percentage: float32(charge.Share), Present: true,
		PowerSupplyStatus: status,
		Temperature:       unmeasured, Current: unmeasured,
		Charge: unmeasured, Capacity: unmeasured, DesignCapacity: unmeasured,
	})
	return nil
}
