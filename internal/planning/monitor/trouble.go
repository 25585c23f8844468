package monitor

import (
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Trouble is why a degree falls short of 1, and what would mend it.
type Trouble struct {
	Cause  string // one of the causes of msgs.NavigatorStatus
	Reason string
	Remedy string
}

// The troubles that need no particulars.
var (
	Pinched = Trouble{msgs.CauseObstacle, "the way ahead looks blocked", "clear the way ahead of the robot"}
	Stuck   = Trouble{
		msgs.CauseStuck, "the robot is making no headway", "give the robot room, or move it by hand",
	}
	Wedged = Trouble{
		msgs.CauseStuck, "the robot has no room to turn or to back out",
		"move it by hand, or clear the floor round it",
	}
	Held = Trouble{
		msgs.CauseStuck, "the robot does not move when it tries, as if caught on something that it cannot sense",
		"free it, or move it by hand",
	}
	OverKeepOut = Trouble{
		msgs.CauseStuck, "the robot reaches into a keep-out zone, and has no move that takes it no deeper",
		"move it away from the zone by hand",
	}
	Strayed = Trouble{msgs.CauseStuck, "the robot has strayed from its route",
		"wait for it to plan again"}
	People = Trouble{msgs.CausePeople, "people are slowing the robot",
		"let the robot pass, or send it later"}
	PeopleInTheWay = Trouble{msgs.CausePeople, "people are in the robot's way", "ask them to let it pass"}
	Late           = Trouble{
		msgs.CauseLate, "the way is slower than planned", "clear the way, or put what is on it on the map",
	}
	Unsure   = Trouble{msgs.CauseLost, "the robot is unsure where it is", TellPose}
	Lapsed   = Input("the intention's lease has run out")
	NoMap    = Input("no map has come on the map topic; start a map server, or name a map file in the site")
	Disagree = Trouble{
		msgs.CauseConflict, "the behaviours disagree", "give the robot room, or weaken a behaviour of your own",
	}
)

// TellPose is the remedy for a robot that is lost.
const TellPose = "give the robot's pose on initialpose"

// ShutDoor is the trouble with a door, as in "door a-main", that is or may be shut.
func ShutDoor(door, state string) Trouble {
	return Trouble{msgs.CauseDoor, door + " " + state, "open " + door}
}

// Closed is the trouble with a goal to which every way leads through something that is to be avoided.
func Closed(avoided []string) Trouble {
	list := text.List(avoided, "or")
	reason := "every way leads through " + list + ", which may not be used"
	return Trouble{msgs.CauseDoor, reason, "open " + list}
}

// Blockage is the trouble with a passage, as in "the way at (1, 2)".
func Blockage(passage string) Trouble {
	return Trouble{msgs.CauseObstacle, passage + " is blocked", "clear " + passage}
}

// Input is the trouble with an input that is stale or missing.
func Input(reason string) Trouble {
	return Trouble{msgs.CauseInput, reason, "restore that input, and the robot drives on"}
}

// Malformed is the trouble with a goal that names no place, or has no valid position.
func Malformed(why error) Trouble { return Trouble{msgs.CauseInput, why.Error(), "correct the goal"} }

// RuledOut is the trouble with a goal to which the map has no way.
func RuledOut(why string) Trouble {
	return Trouble{msgs.CauseMap, why, "move the goal, or correct the site"}
}
