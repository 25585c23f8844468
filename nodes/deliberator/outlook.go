package deliberator

import (
	"math"
	"slices"
	"time"
)

const (
	// A sender is told of an expected finish that has moved by newsSeconds, and by
	// newsShare of the time until it.
	newsSeconds = 5
	newsShare   = 0.1

	// maxTold senders are told of a change in a cycle.
	maxTold = 50
)

// report gives each mission its outlook from the timetable.
func (d *Node) report(now time.Duration) {
	outsiders := d.tour.Outsiders(d.jobs)
	for i, job := range outsiders {
		m := missionOf(job)
		rough := !d.travel.Known(job.Openers()[0].Place)
		switch o := &m.outlook; {
		case o.misfit == "" || o.rough != rough:
			*o = d.misfit(m, rough)
		case d.inTurn(i, len(outsiders)):
			// Once time has run too short for it, the first reason is still why.
			if latest := d.misfit(m, rough); latest.crowded || latest.forEver {
				*o = latest
			} else {
				o.crowded = false
			}
		}
	}

	stops := d.tour.Stops()
	for i := range stops {
		m := missionOf(stops[i].Job())
		m.outlook, m.recheck = outlook{}, false
	}
	for i := range stops {
		o := &missionOf(stops[i].Job()).outlook
		o.finish, o.rough = stops[i].End(), o.rough || !d.travel.Known(stops[i].Place)
	}

	d.reportDockTrouble(now)

	d.untold = slices.DeleteFunc(d.untold, func(m *mission) bool { return !m.dormant })
	for _, job := range d.jobs {
		if m := missionOf(job); m.hasNews(now) {
			d.untold = append(d.untold, m)
		}
	}
	d.showTimetable(now)
	d.tell()
}

// reportDockTrouble withdraws the forecasts that rest on a dock which has failed.
func (d *Node) reportDockTrouble(now time.Duration) {
	held, stops := d.power.docked, d.tour.Stops()
	for i := 0; i < len(stops) && d.power.trouble != ""; i++ {
		if held = held || stops[i].Charging != nil; held {
			missionOf(stops[i].Job()).outlook = outlook{misfit: d.powerFault(now)}
		}
	}
}

func (m *mission) hasNews(now time.Duration) bool {
	o, told, least := m.outlook, m.told, float64(newsSeconds)
	if m.help != nil {
		least = wordTime
	}
	moved := math.Abs(o.finish-told.finish) > max(least, newsShare*(o.finish-inSeconds(now)))
	return (o.misfit == "") != (told.misfit == "") || o.rough != told.rough || o.misfit == "" && moved
}

// tell gives some senders their news.
func (d *Node) tell() {
	count := min(len(d.untold), maxTold)
	for _, m := range d.untold[:count] {
		d.feedBack(m)
	}
	d.untold = d.untold[count:]
}
