package run

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/lastpose"
	"github.com/milou-robot/milou/internal/store/latch"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// teamFolder is the folder, in a team's state folder, that has a folder for each robot.
const teamFolder = "robots"

// folderOf returns the state folder of a robot.
func (r *runner) folderOf(robot string) string {
	if !r.inTeam() || r.State == "" {
		return r.State
	}
	return filepath.Join(r.State, teamFolder, strings.ReplaceAll(url.PathEscape(robot), ".", "%2E"))
}

// openState opens each robot's journal, and returns them with what they held. With no state folder they held
// nothing, and there are none unless a reload needs them.
func (r *runner) openState() (journals []*journal, saved *deliberator.Saved, err error) {
	journals = make([]*journal, len(r.scenario.Mates)+1)
	if r.State == "" {
		for i := 0; i < len(journals) && r.Reload != nil; i++ {
			journals[i], _ = r.openJournal("") // only a disk can fail
		}
		return journals, nil, nil
	}
	if err := r.checkFolder(); err != nil {
		return nil, nil, err
	}

	var each []*deliberator.Saved
	for i, name := range r.scenario.Names() {
		if journals[i], err = r.openJournal(r.folderOf(name)); err != nil {
			return nil, nil, err
		}
		each = append(each, journals[i].store.Saved)
	}
	saved = each[0]
	if r.inTeam() {
		saved = deliberator.OfTeam(each...)
	}

	if err := r.openList(saved); err != nil {
		return nil, nil, err
	}
	r.addJournalMissions(saved)
	return journals, saved, nil
}

// checkFolder refuses a team the folder of one robot, and the reverse. Its missions would go unseen.
func (r *runner) checkFolder() error {
	foreign, whose := teamFolder, "a team"
	if r.inTeam() {
		foreign, whose = "journal.db", "one robot that works alone"
	}
	if _, err := os.Stat(filepath.Join(r.State, foreign)); err == nil {
		return fmt.Errorf("%s holds the state of %s; name another folder with --state", r.State, whose)
	}
	return nil
}

// addJournalMissions adds to the run the pending missions that the journals hold and the scenario does
// not, since the robots will work on them or must say why they cannot.
func (r *runner) addJournalMissions(saved *deliberator.Saved) {
	s, own := *r.scenario, map[string]bool{}
	s.Missions = slices.Clone(s.Missions)
	for i := range s.Missions {
		own[r.id(i)] = true
		if saved.Goals[r.id(i)] != nil { // it has been released, and is to be followed from the start
			s.Missions[i].Release = min(s.Missions[i].Release, 0)
		}
	}

	for _, goal := range saved.Pending() {
		if !own[goal.ID] {
			s.Missions = append(s.Missions, scenario.Mission{MissionGoal: goal})
			r.result.Missions = append(r.result.Missions, Mission{Name: goal.Name})
		}
	}
	r.scenario = &s
}

// keepStop has the emergency stop outlast the run, wherever a person can release it.
func (r *runner) keepStop(m *member, stop latch.Stop) error {
	if r.State == "" || !r.staysPut() && r.Operator == nil {
		return nil
	}
	kept, err := latch.Open(r.folderOf(m.Robot.Name))
	if err != nil {
		return err
	}
	kept.Follow(r.port(m, "skills"), stop)
	r.stops = append(r.stops, kept.Close)
	return nil
}

func (r *runner) staysPut() bool { return r.onHardware() || r.StaysPut }

// keepPose has a navigator check the pose from the last run, and keep its own. A simulated robot is back at
// its start, and has no need of that.
func (r *runner) keepPose(m *member) error {
	if r.State == "" || !r.staysPut() {
		return nil
	}
	kept, err := lastpose.Open(r.folderOf(m.Robot.Name))
	if err == nil {
		m.navigator.KeepPose(kept, len(r.user.saved.Goals) > 0)
	}
	return err
}
