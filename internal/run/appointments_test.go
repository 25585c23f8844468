package run_test

import "testing"

func TestAnAppointmentIsPassedOnToMakeRoomForOneThatOnlyItsRobotCanKeep(t *testing.T) {
	t.Parallel()

	// Ann wins the second mission, and has no room for the third as well. Bob could do only the second in time.
	playTeam(t, hall+`missions:
  - {robot: bob, task: {goto: N, window: [100s, 110s], service: 90s}}
  - {release: 5s, task: {goto: {at: [5, 2]}, window: [190s, 235s], service: 60s}}
  - {release: 20s, task: {goto: {at: [1, 5]}, window: [180s, 190s], service: 80s}}`).
		expect(t, "achieved by bob", "achieved by bob", "achieved by ann")
}
