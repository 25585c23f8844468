package sim_test

import (
	"testing"
	"time"
)

func TestTheRobotMeetsTheTrueWallsAndNotTheSites(t *testing.T) {
	r := newRig(t, "nomad200", "walls: [[1, -5, 1, 5]]", "walls: [[3, -5, 3, 5]]", 1)
	r.drive(0.5, 0, 10*time.Second)

	if r.pose.X < 2.6 || r.pose.X > 3 || len(r.events) != 1 {
		t.Errorf("the robot is at %v, after %q", r.pose, r.events)
	}
	if segments, _ := r.Unmapped(); len(segments) != 0 {
		t.Errorf("the true walls count as obstacles: %v", segments)
	}
}
