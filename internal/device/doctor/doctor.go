// Package doctor examines a robot through its driver. It shows what the devices
// read and, if it may, makes a small motion to find faults of wiring. It knows no
// site and no particular driver.
package doctor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
)

const (
	period     = 20 * time.Millisecond
	showPeriod = time.Second

	// connectTimeout is how long the robot may take to answer.
	connectTimeout = 10 * time.Second
)

// Options say what the doctor is to do.
type Options struct {
	Watch time.Duration     // how long to show readings
	Move  bool              // make the trial motion
	Clear bool              // the user vouches for room to move, where the doctor cannot see
	Say   func(line string) // shows a line to the user
}

// Report is what the doctor has found.
type Report struct {
	Connected bool     `json:"connected"`
	Moved     bool     `json:"moved"`
	Faults    []string `json:"faults"`
	Remarks   []string `json:"remarks"`
	Finished  bool     `json:"-"`

	Odometry  Timing        `json:"odometry"`
	Lidars    []LidarReport `json:"lidars"`
	RobotFile string        `json:"robot_file,omitempty"` // for a base that has described itself
}

// Doctor is one examination of a robot.
type Doctor struct {
	Options
	port    bus.Port
	model   *robot.Model
	devices hardware.Devices
	report  Report
	done    bool
	blind   bool // the driver lacks a sensor that the robot has

	startedAt, connectedAt, shownAt time.Duration
	clock                           intake.Clock // the odometry's
	odometry                        hardware.Odometry
	sonars                          []sonar
	lidars                          []*lidar
	trial                           *trial // nil until the motion begins
}

// sonar is the record of one sonar's readings.
type sonar struct {
	heard  bool
	stamp  time.Duration
	recent []float64 // the last few readings
	first  float64   // the first reading
	varied bool      // some reading has differed from the first
}

// Start begins an examination.
func Start(port bus.Port, model *robot.Model, devices hardware.Devices, options Options) *Doctor {
	d := &Doctor{Options: options, port: port, model: model, devices: devices, startedAt: port.Now()}
	d.report.Faults, d.report.Remarks = []string{}, []string{}
	if model.Sonar != nil && devices.Sonar != nil {
		d.sonars = make([]sonar, len(model.Sonar.Mounts))
	}
	scanners := append([]hardware.Lidar{devices.Lidar}, devices.MoreLidars...)
	for i, spec := range model.Lidars() {
		if i < len(scanners) && scanners[i] != nil {
			d.lidars = append(d.lidars,
				&lidar{Lidar: intake.NewLidar(spec, model.Body), index: i, spec: spec, device: scanners[i]})
		}
	}
	if model.Sonar != nil && devices.Sonar == nil || len(d.lidars) < len(model.Lidars()) {
		d.blind = true
		d.remark("the driver lacks a sensor of the robot file, which is therefore not examined")
	}
	port.Every(period, d.tick)
	return d
}

// Done reports whether the examination is over.
func (d *Doctor) Done() bool { return d.done }

// Close stops the wheels, lets go of the robot, and returns what was found.
func (d *Doctor) Close() (Report, error) {
	_ = d.devices.Wheels.Drive(hardware.Velocity{}) // any fault is in the report
	d.report.Finished, d.report.Odometry, d.report.Lidars = d.done, timingOf(&d.clock), []LidarReport{}
	for _, l := range d.lidars {
		d.report.Lidars = append(d.report.Lidars, l.report())
	}
	return d.report, d.devices.Close()
}

func (d *Doctor) fault(format string, args ...any) { add(&d.report.Faults, format, args) }

func (d *Doctor) remark(format string, args ...any) { add(&d.report.Remarks, format, args) }

func add(list *[]string, format string, args []any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

func (d *Doctor) tick() {
	var velocity hardware.Velocity
	now := d.port.Now()
	err := d.read(now)
	if err == nil && !d.report.Connected {
		err = d.devices.Wheels.Drive(velocity)
	}
	switch {
	case d.done:
	case err != nil && !d.report.Connected && now-d.startedAt < connectTimeout:
	case err != nil:
		d.fault("%v", err)
		d.done = d.trial != nil || !d.report.Connected || now-d.connectedAt >= d.Watch
	default:
		velocity = d.step(now)
	}

	if err := d.devices.Wheels.Drive(velocity); err != nil && d.report.Connected {
		d.fault("%v", err)
		d.done = d.done || d.trial != nil
	}
}

// step takes the examination one period further, and returns the velocity to drive.
func (d *Doctor) step(now time.Duration) hardware.Velocity {
	if !d.report.Connected {
		d.report.Connected, d.connectedAt = true, now
		d.shownAt = now - showPeriod/2
	}
	if now-d.shownAt >= showPeriod {
		d.shownAt = now
		d.show()
	}

	switch {
	case d.trial != nil:
		return d.move(now)
	case now-d.connectedAt >= d.Watch:
		d.checkSonarsAlive(now)
		d.done = !d.Move || !d.beginTrial(now)
	}
	return hardware.Velocity{}
}

func (d *Doctor) read(now time.Duration) error {
	if link := d.devices.Link; link != nil {
		link.Exchange()
		if warning, _ := link.Health(); warning != "" {
			d.remark("%s", warning)
		}
	}

	odometry, err := d.devices.Wheels.Odometry()
	if err != nil {
		return err
	}
	d.odometry = odometry
	if d.clock.Stale(d.clock.Take(odometry.Stamp, now), now) {
		err = errStaleOdometry
	}
	for _, l := range d.lidars {
		err = cmp.Or(err, l.read(now, d.pose()))
	}
	if err != nil {
		return err
	}
	if len(d.sonars) == 0 {
		return nil
	}

	echoes, err := d.devices.Sonar.Echoes()
	for i, echo := range echoes[:min(len(echoes), len(d.sonars))] {
		d.sonars[i].record(echo)
	}
	return err
}

var errStaleOdometry = fmt.Errorf("odometry is stale: it has stopped, or comes over %s late", intake.MaxDelay)

func (s *sonar) record(echo hardware.Echo) {
	const kept = 3
	if math.IsNaN(echo.Range) || s.heard && echo.Stamp == s.stamp {
		return
	}
	if !s.heard {
		s.first = echo.Range
	}
	s.heard, s.stamp = true, echo.Stamp
	s.varied = s.varied || echo.Range != s.first
	s.recent = append(s.recent[max(0, len(s.recent)+1-kept):], echo.Range)
}

// median returns the median of the last few readings, which leaves out a stray one.
func (s *sonar) median() float64 {
	if !s.heard {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(s.recent))[len(s.recent)/2]
}

func (d *Doctor) checkSonarsAlive(now time.Duration) {
	for i, s := range d.sonars {
		if !s.heard || now-s.stamp > showPeriod {
			d.fault("sonar %d is dead: it gives no reading; check its wiring, and its place in the robot file", i)
		}
	}
}

func (d *Doctor) show() {
	o := d.odometry
	parts := []string{fmt.Sprintf("x %.3f  y %.3f  yaw %.1f°", o.X, o.Y, o.Yaw*180/math.Pi)}

	if len(d.sonars) > 0 {
		text := "sonars"
		for _, s := range d.sonars {
			text += " " + describe(s.median())
		}
		parts = append(parts, text)
	}
	for _, l := range d.lidars {
		nearest := math.Inf(1)
		for _, point := range l.points() {
			nearest = min(nearest, point.Sub(l.mount.Point).Length())
		}
		parts = append(parts, fmt.Sprintf("lidar %d rays, nearest %s", len(l.scan.Ranges), describe(nearest)))
	}
	if d.devices.Battery != nil {
		if charge, err := d.devices.Battery.Charge(); err == nil {
			parts = append(parts, fmt.Sprintf("%.1f V", charge.Volts))
		}
	}
	if d.touching() {
		parts = append(parts, "in contact")
	}
	d.Say(strings.Join(parts, "  |  "))
}

func (d *Doctor) touching() bool {
	if d.devices.Bumpers == nil {
		return false
	}
	contact, _ := d.devices.Bumpers.Contact()
	return contact.Front || contact.Rear || contact.Stalled || contact.Cliff || contact.Lifted
}

func describe(reading float64) string {
	switch {
	case geom.Finite(reading):
		return fmt.Sprintf("%.2f", reading)
	case reading > 0:
		return "none"
	case reading < 0:
		return "near"
	default:
		return "dead"
	}
}
