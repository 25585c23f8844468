package telemetry

// MarkOutcomes sets Final on the last entry of each mission, so that each counts once, however many robots
// have had it. It changes the entries in place, and so is only for a history that is complete.
func (h History) MarkOutcomes() {
	latest := map[string]*Entry{} // by the id of a mission
	for i := range h.Entries {
		e := &h.Entries[i]
		if e.MissionID == "" && e.Status == "" {
			continue
		}

		// A mission that has ended changes only by a verdict, so any other entry is of a new one with its id.
		before := latest[e.MissionID]
		if before != nil && e.MissionID != "" && (before.Status == "" || e.Robot < 0) {
			before.Final = false
		}
		e.Final, latest[e.MissionID] = true, e
	}
}
