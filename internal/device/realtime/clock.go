package realtime

import (
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/msgs"
)

// TellTime publishes the computer's date and time, now and twice a second.
func TellTime(port bus.Port) {
	publish := msgs.TimeOfDayTopic.Publisher(port)
	tell := func() {
		publish(msgs.TimeOfDay{Seconds: calendar.Seconds(time.Now()), Synchronised: synchronised()})
	}
	tell()
	port.Every(time.Second/2, tell)
}
