package building_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/rosmsg/rmfmsgs"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/building"
)

const working, second = msgs.ServiceWorking, time.Second

type bridged struct {
	*rig
	rmf *openRMF
}

func newBridged(t *testing.T) bridged {
	t.Helper()
	r := newRig(t, "true", "{rmf: side door}", "", building.Config{Fleet: "milou"})
	b := bridged{r, startOpenRMF(r.bus.Port("rmf"))}
	b.wait(2 * second)
	return b
}

func (b bridged) expectSession(want string) {
	b.Helper()
	if got := b.rmf.lift.SessionID; got != want {
		b.Fatalf("at %v the lift's session is %q, want %q", b.bus.Now(), got, want)
	}
}

func (b bridged) expectRequesters(door string, want ...string) {
	b.Helper()
	if got := b.rmf.requesters(door); !slices.Equal(got, want) {
		b.Fatalf("at %v %s is wanted by %q, want %q", b.bus.Now(), door, got, want)
	}
}

func TestRobotsRideInTheOrderInWhichTheyAsked(t *testing.T) {
	b := newBridged(t)
	b.expectLift("ground", false, "", working)
	for _, robot := range []string{"fred", "wilma", "barney"} {
		b.ask(robot, "main", "ground")
	}
	b.wait(2 * second)
	b.expectLift("ground", true, "fred", working)

	b.ask("fred", "main", "upper")
	b.wait(second)
	b.expectLift("ground", false, "fred", working)
	b.wait(3 * second)
	b.expectLift("upper", true, "fred", working)

	b.release("fred", "main")
	if b.lift.Holder == "fred" {
		t.Error("the lift is still said to obey a robot that has released it")
	}
	b.wait(6 * second)
	b.expectLift("ground", true, "wilma", working)
	b.expectFault("")
	if perSecond := float64(b.states) / b.bus.Now().Seconds(); perSecond < 1 {
		t.Errorf("%.1f states a second", perSecond)
	}
}

func TestAReleaseByAnotherRobotChangesNothing(t *testing.T) {
	b := newBridged(t)
	b.ask("fred", "main", "ground")
	b.ask("wilma", "main", "upper")
	b.wait(2 * second)
	b.release("wilma", "main")
	b.release("stranger", "main")
	b.ask("barney", "main", "roof")
	b.ask("barney", "no such lift", "ground")
	b.wait(5 * second)
	b.expectLift("ground", true, "fred", working)
	if len(b.rmf.ended) > 0 {
		t.Errorf("ended %q", b.rmf.ended)
	}
	b.release("fred", "main")
	b.wait(5 * second)
	b.expectSession("")
}

func TestARobotWaitsForAnotherFleetThatHasItsName(t *testing.T) {
	b := newBridged(t)
	b.rmf.lift.SessionID, b.rmf.bound = "fred", "ground"
	b.ask("fred", "main", "ground")
	b.wait(2 * msgs.AccessLease)
	b.expectLift("ground", true, "Open-RMF's fred", working)

	b.rmf.lift.SessionID = ""
	b.wait(3 * second)
	b.expectLift("ground", true, "fred", working)
}

func TestTheSessionsOfASilentRobotEndWithItsLease(t *testing.T) {
	b := newBridged(t)
	b.ask("fred", "main", "ground")
	b.ask("fred", "gate", "")
	b.wishes = nil
	b.wait(msgs.AccessLease - second)
	b.expectSession("milou/fred")
	b.expectRequesters("gate", "milou/fred")
	b.wait(2 * second)
	b.expectSession("")
	b.expectRequesters("gate")
}

func TestARobotInTheCabinKeepsTheLiftOverARestart(t *testing.T) {
	b := newBridged(t)
	b.ask("fred", "main", "upper")
	b.wait(second)
	b.wishes = nil
	b.restart()
	b.ask("wilma", "main", "ground")
	b.wait(10 * second)
	b.ask("fred", "main", "upper")
	b.wait(2 * msgs.AccessLease)
	b.expectLift("upper", true, "fred", working)
	if len(b.rmf.ended) > 0 {
		t.Errorf("ended %q", b.rmf.ended)
	}
}

func TestSessionsFromBeforeARestartAreEnded(t *testing.T) {
	for _, released := range []bool{false, true} {
		b := newBridged(t)
		b.rmf.sessions["gate"]["other/fred"] = 0
		b.ask("fred", "main", "ground")
		b.ask("fred", "gate", "")
		b.wishes = nil
		b.restart()
		b.wait(msgs.AccessLease / 2)
		b.expectSession("milou/fred")
		b.expectRequesters("gate", "milou/fred", "other/fred")

		if released {
			b.release("fred", "main")
			b.release("fred", "gate")
		} else {
			b.wait(msgs.AccessLease/2 + 3*second)
		}
		b.expectSession("")
		b.expectRequesters("gate", "other/fred")
	}
}

func TestALiftThatIsOutOfServiceIsNotAskedFor(t *testing.T) {
	for mode, service := range map[uint8]string{
		rmfmsgs.ModeFire: msgs.ServiceFire, rmfmsgs.ModeOffline: msgs.ServiceOffline,
		rmfmsgs.ModeEmergency: msgs.ServiceOffline,
	} {
		b := newBridged(t)
		b.ask("fred", "main", "ground")
		b.rmf.lift.CurrentMode = mode
		b.wait(5 * second)
		b.expectLift("ground", false, "", service)
		b.expectSession("")
		b.expectFault("lift main is")

		b.rmf.lift.CurrentMode = rmfmsgs.ModeHuman
		b.wait(5 * second)
		b.expectLift("ground", true, "fred", working)
	}
}

func TestASilentLiftIsNotSaidToBeOpen(t *testing.T) {
	b := newBridged(t)
	b.ask("fred", "main", "ground")
	b.wait(2 * second)
	b.rmf.liftSilent = true
	b.wait(3 * second)
	b.expectLift("ground", false, "fred", working)
	b.wait(3 * second)
	b.expectLift("ground", false, "", msgs.ServiceOffline)
	b.expectFault("lift main says nothing on lift_states")
	b.expectSession("milou/fred")
}

func TestNoRobotIsLetOutOnTheMoveOrOnAFloorThatTheSiteLacks(t *testing.T) {
	b := newBridged(t)
	b.rmf.bound = "cellar"
	b.wait(5 * second)
	b.expectLift("ground", false, "", working)

	b.rmf.bound, b.rmf.lift.MotionState = "upper", rmfmsgs.MovingUp
	b.wait(5 * second)
	b.expectLift("upper", false, "", working)

	b.rmf.lift.AvailableFloors = []string{"L1", "L2"}
	b.wait(second)
	b.expectFault("lift main serves L1 and L2, and not ground")
}

func TestADoorIsWantedUntilTheLastRobotHasPassed(t *testing.T) {
	b := newBridged(t)
	b.ask("fred", "wicket", "")
	b.ask("wilma", "wicket", "")
	b.wait(2 * msgs.AccessLease)
	b.release("fred", "wicket")
	b.expectRequesters("side door", "milou/wilma")
	b.release("wilma", "wicket")
	b.expectRequesters("side door")
	b.expectRequesters("gate")
}

func TestTwoDoorsOfOneNameShareTheirSessions(t *testing.T) {
	r := newRig(t, "true", "{rmf: gate}", "", building.Config{Fleet: "milou"})
	b := bridged{r, startOpenRMF(r.bus.Port("rmf"))}
	b.ask("fred", "gate", "")
	b.ask("fred", "wicket", "")
	b.release("fred", "gate")
	b.expectRequesters("gate", "milou/fred")
	b.release("fred", "wicket")
	b.expectRequesters("gate")
}

func TestACloseThatWasLostOrStampedTooEarlyIsSentAgain(t *testing.T) {
	b := newBridged(t)
	b.wait(msgs.AccessLease)
	b.ask("fred", "gate", "")
	b.rmf.dropCloses, b.rmf.sessions["gate"]["milou/fred"] = 2, time.Hour
	b.release("fred", "gate")
	b.expectRequesters("gate", "milou/fred")
	b.wait(7 * second)
	b.expectRequesters("gate")
}

func TestTroubleWithDoorsIsReported(t *testing.T) {
	b := newBridged(t)
	b.rmf.doorMode = rmfmsgs.DoorOffline
	b.wait(2 * second)
	b.expectFault("offline: door gate and 1 other")

	b.rmf.doorMode = rmfmsgs.DoorClosed
	delete(b.rmf.sessions, "side door")
	b.wait(6 * second)
	b.expectFault("door_states says nothing of door side door")

	b.rmf.doorsDeaf = true
	b.wait(6 * second)
	b.expectFault("door supervisor does not answer")
}

func TestWhateverRobotsDoNoSessionIsLeftAndTheLiftStillServes(t *testing.T) {
	for seed := range uint64(40) {
		b, random := newBridged(t), rand.New(rand.NewPCG(seed, 1))
		pick := func(words ...string) string { return words[random.IntN(len(words))] }
		for range 40 {
			robot, name := pick("fred", "wilma", "barney"), pick("main", "main", "gate")
			switch random.IntN(8) {
			case 0:
				b.restart()
			case 1:
				b.fallSilent(robot, name)
			case 2:
				b.rmf.lift.CurrentMode = uint8(random.IntN(rmfmsgs.ModeOffline))
			case 3, 4:
				b.release(robot, name)
			default:
				b.ask(robot, name, pick("ground", "upper"))
			}
			b.wait(time.Duration(random.IntN(3000)) * time.Millisecond)
		}

		b.wishes, b.rmf.lift.CurrentMode = nil, rmfmsgs.ModeAGV
		b.wait(msgs.AccessLease + 5*second)
		b.expectSession("")
		b.expectRequesters("gate")
		b.ask("fred", "main", "upper")
		b.wait(8 * second)
		b.expectLift("upper", true, "fred", working)
	}
}
