package promela

import (
	"fmt"
	"strings"

	"github.com/milou-robot/milou/internal/model/regions"
)

// passable returns the condition that none of some doors is shut. The function shut gives the condition
// for one door.
func passable(doors regions.Doors, shut func(door int) string) string {
	parts := []string{"true"}
	for door := range doors.All {
		parts = append(parts, "!("+shut(door)+")")
	}
	return strings.Join(parts, " && ")
}

// writeReach writes an inline that marks the areas which the robot can reach.
func (w *writer) writeReach(name string, shut func(door int) string) {
	areas := w.Floors[0].Areas
	w.line("inline %s() {\n  d_step {\n    %s; in_reach[area] = true;\n    do", name,
		join(len(areas), "; ", "in_reach[%d] = false"))
	for from, area := range areas {
		for _, to := range area.Next {
			w.line("    :: in_reach[%d] && !in_reach[%d] && %s -> in_reach[%[2]d] = true", from, to,
				passable(areas[to].Doors, shut))
		}
	}
	w.line("    :: else -> break\n    od;\n    skip\n  }\n}")
}

func (w *writer) writeWorld() {
	w.writeReach("reach", func(door int) string { return fmt.Sprintf("shut[%d]", door) })
	w.writeReach("hope", func(door int) string {
		return fmt.Sprintf("shut[%d] && (seen[%[1]d] || %t)", door, !w.Watched.Has(door))
	})

	w.line("inline mishaps() {\n  do")
	for door := range w.MayClose.All {
		w.line("  :: !calm && !shut[%d] -> shut[%[1]d] = true /* %s */", door, comment(w.Door(door).Name))
	}
	for door := range w.Watched.All {
		w.line("  :: !calm && shut[%d] && !seen[%[1]d] -> seen[%[1]d] = true", door)
	}
	w.line("  :: !calm -> calm = true\n  :: break\n  od;\n  skip /* Spin allows no jump to a d_step */\n}")

	for place := range w.Places {
		w.writeJourney(place)
	}
}

// writeJourney writes an inline that takes the robot to a place, or as far as it gets.
func (w *writer) writeJourney(place int) {
	floor, to := w.Floors[0], w.Floors[0].Area[place]
	w.line("inline go%d() { /* %s */", place+1, comment(w.Places[place].String()))
	if to == regions.Nowhere {
		w.line("  ok = false\n}")
		return
	}

	w.line("  at = 0; reach();\n  if")
	for from := range floor.Areas {
		w.line("  :: area == %d && in_reach[%d] -> area = %[2]d", from, to)
		for _, area := range floor.Stops(from, to) {
			w.line("  :: area == %d && in_reach[%d] -> area = %[2]d", from, area)
		}
	}
	w.line("  fi;\n  mishaps(); reach(); ok = in_reach[%d];\n  if\n  :: ok -> area = %[1]d; mishaps()", to)

	// The robot gives up only when the doors that it has seen shut leave no way. It sees the doors that it
	// comes to.
	w.line("  :: else ->\n    do\n    :: hope();\n      if\n      :: !in_reach[%d] -> break\n      :: else ->"+
		" reach();\n        if", to)
	for from, area := range floor.Areas {
		for _, next := range area.Next {
			for door := range (floor.Areas[next].Doors & w.Watched).All {
				w.line("        :: in_reach[%d] && shut[%d] && !seen[%[2]d] -> seen[%[2]d] = true", from, door)
			}
		}
	}
	w.line("        :: else -> break\n        fi\n      fi\n    od\n  fi;\n  skip;\n  d_step { %s }\n}",
		join(len(floor.Areas), "; ", "in_reach[%d] = false"))
}
