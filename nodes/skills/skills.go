// Package skills is the node that works the robot's devices. The sonar and
// lidar skills publish readings; the wheel skill publishes odometry, and drives
// the navigator's commands within the robot's limits for as long as all is
// fresh. It knows no map, no goal and no other node.
package skills

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/robot"
)

// period is how often the skills run. It is the most that they delay a reading
// or a command.
const period = 20 * time.Millisecond

// sense is a skill that publishes what one device reads.
type sense interface {
	// poll publishes any new readings. An error says why the device cannot be
	// trusted now.
	poll(now time.Duration) error
}

// Node is the running skills.
type Node struct {
	port   bus.Port
	senses []sense
	wheels *wheelSkill
	fault  string // the last that was logged
}

// Start runs the skills for a robot's devices.
func Start(port bus.Port, model *robot.Model, devices hardware.Devices) (*Node, error) {
	if devices.Wheels == nil ||
		(model.Sonar == nil) != (devices.Sonar == nil) ||
		(model.Lidar == nil) != (devices.Lidar == nil) {
		return nil, fmt.Errorf("the devices are not those that robot %s describes", model.Name)
	}

	n := &Node{port: port, wheels: newWheelSkill(port, model, devices.Wheels)}
	n.senses = append(n.senses, n.wheels)
	if model.Sonar != nil {
		n.senses = append(n.senses, newSonarSkill(port, model.Sonar, devices.Sonar))
	}
	if model.Lidar != nil {
		n.senses = append(n.senses, newLidarSkill(port, model.Lidar, devices.Lidar))
	}

	port.Every(period, n.tick)
	return n, nil
}

// Stop stops the wheels for good.
func (n *Node) Stop() error { return n.wheels.shutDown() }

// Fault says why the wheels are held. It is empty if they are not.
func (n *Node) Fault() string { return n.fault }

func (n *Node) tick() {
	now := n.port.Now()

	var doubt error
	for _, s := range n.senses {
		doubt = errors.Join(doubt, s.poll(now))
	}
	n.report(n.wheels.drive(now, doubt))
}

// report logs each change in why the wheels are held.
func (n *Node) report(err error) {
	switch {
	case err == nil && n.fault != "":
		n.fault = ""
		n.port.Log().Info("wheels released")
	case err != nil && oneLine(err) != n.fault:
		n.fault = oneLine(err)
		n.port.Log().Warn("wheels stopped", zap.String("reason", n.fault))
	}
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }

// stale reports whether a stamp is too old, or so far ahead that the clock
// must have jumped back.
func stale(now, stamp, life time.Duration) bool { return (now - stamp).Abs() > life }
