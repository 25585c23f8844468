package stored_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/proof/conformance"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// bodyKey tells the type of a recorded message's body.
type bodyKey struct {
	rosType string
	kind    local.Kind
}

type bodyTypes map[bodyKey]reflect.Type

func topic[M any](t bus.Topic[M]) bodyTypes {
	return bodyTypes{{t.Type, local.Publication}: reflect.TypeFor[M]()}
}

func service[Request, Response any](s bus.Service[Request, Response]) bodyTypes {
	return bodyTypes{
		{s.Type, local.Request}:  reflect.TypeFor[Request](),
		{s.Type, local.Response}: reflect.TypeFor[Response](),
	}
}

func action[Goal, Feedback, Result any](a bus.Action[Goal, Feedback, Result]) bodyTypes {
	return bodyTypes{
		{a.Type, local.Goal}:     reflect.TypeFor[Goal](),
		{a.Type, local.Feedback}: reflect.TypeFor[Feedback](),
		{a.Type, local.Result}:   reflect.TypeFor[Result](),
	}
}

// recordable returns the Go type of every message that a recording can hold.
func recordable() bodyTypes {
	all := bodyTypes{}
	for _, some := range []bodyTypes{
		action(msgs.MissionAction), action(msgs.SkillAction),
		service(msgs.AmendService), service(msgs.EstimateService), service(msgs.ReleaseService),
		service(msgs.PauseService), service(msgs.ClearService), service(msgs.ReplyService),
		service(msgs.ModeService), service(msgs.CloseService),
		service(msgs.SubmitService), service(msgs.QuoteService), service(msgs.RosterService),
		topic(msgs.AnswerTopic), topic(msgs.PromptTopic), topic(msgs.LoadsTopic), topic(msgs.TimeOfDayTopic),

		topic(msgs.TimetableTopic), topic(msgs.BlackboardTopic), topic(msgs.DecisionTopic),
		topic(msgs.BeliefsTopic), topic(msgs.AgendaTopic), topic(msgs.MoveTopic), topic(msgs.ControlTopic),
		topic(msgs.TeamTopic), topic(msgs.GossipTopic), topic(msgs.IntentionTopic),

		topic(msgs.StatusTopic), topic(msgs.AdequacyTopic), topic(msgs.PlanTopic), topic(msgs.ExperienceTopic),
		topic(msgs.PreferenceTopic), topic(msgs.BPlanTopic), topic(msgs.TrafficTopic), topic(msgs.CommandTopic),
		topic(msgs.MapChangesTopic), topic(msgs.AccessTopic), topic(msgs.LiftTopic),

		topic(msgs.OdometryTopic), topic(msgs.ScanTopic), topic(msgs.SonarTopic(0)), topic(msgs.BatteryTopic),
		topic(msgs.SkillsStatusTopic), topic(msgs.SkillSwitchTopic), topic(msgs.ContactTopic),
		topic(msgs.TeleopTopic), topic(msgs.EmergencyStopTopic),

		topic(msgs.FramesTopic), topic(msgs.DescriptionTopic), topic(msgs.MapTopic),
		topic(msgs.InitialPoseTopic), topic(msgs.GoalPoseTopic), topic(msgs.ClockTopic),

		topic(sim.EventTopic), topic(sim.WorldTopic), service(sim.MeddleService),
		topic(telemetry.SceneTopic), topic(telemetry.VerdictTopic),
	} {
		maps.Copy(all, some)
	}
	return all
}

// summary has the form of the summary that package replay puts in a recording's index.
type summary struct {
	Version int               `cbor:"Version"`
	Scene   *telemetry.Scene  `cbor:"Scene"`
	History telemetry.History `cbor:"History"`
}

// teamOrder has the form of the CBOR in msgs.TeamMission's Order, whose type is private to the deliberator.
type teamOrder struct {
	Goal msgs.MissionGoal
	Help *struct {
		Lead, Mission         string
		Insists, Gated, Holds bool
	}
	Barred []string
}

// decodeStrictly fails the test if the data has a key that no field of the value reads.
func decodeStrictly(t *testing.T, data []byte, into any) {
	t.Helper()
	if err := strict.Unmarshal(data, into); err != nil {
		t.Fatalf("%T: %v, in %s", into, err, must(cbor.Diagnose(data)))
	}
}

var strict = must(cbor.DecOptions{ExtraReturnErrors: cbor.ExtraDecErrorUnknownField}.DecMode())

func TestEveryKeyOfEveryRecordedMessageIsRead(t *testing.T) {
	types := recordable()
	last := map[bodyKey]any{}
	contents := must(recording.Read(bytes.NewReader(fixture("run.rec")), func(e recording.Entry) {
		key := bodyKey{e.Type, e.Kind}
		if types[key] == nil {
			t.Fatalf("no Go type reads %v", key)
		}
		last[key] = reflect.New(types[key]).Interface()
		decodeStrictly(t, e.Body, last[key])

		if gossip, ok := last[key].(*msgs.Gossip); ok {
			for _, mission := range gossip.Missions {
				if mission.Order != nil {
					decodeStrictly(t, mission.Order, &teamOrder{})
				}
			}
		}
	}))

	equal(t, "the contents", contents, recording.Contents{
		Header:   recording.Header{Version: 1, Scenario: "recording.yaml", Seed: 1},
		Messages: 542, Length: 1500 * time.Millisecond,
	})
	equal(t, "the number of kinds of message", len(last), 39)
	for key, want := range map[bodyKey]any{
		{"milou_msgs/srv/Amend", local.Request}: &msgs.AmendRequest{
			Mission: "parts", SetImportance: true, Importance: 1,
		},
		{"milou_msgs/action/Skill", local.Goal}: &msgs.SkillGoal{
			Skill: "ring", Takes: time.Second, Timeout: time.Minute, Mission: "bell",
		},
		{"milou_msgs/action/Mission", local.Result}: &msgs.MissionResult{
			Status: msgs.MissionAchieved, Quality: 1, Robot: "fred",
		},
		{"milou_msgs/msg/WorldEvent", local.Publication}: &msgs.WorldEvent{
			Header: msgs.Header{Stamp: time.Second, FrameID: "map"}, Text: "door store-door shuts",
		},
	} {
		equal(t, "the last "+key.rosType, last[key], want)
	}
}

func TestEveryKeyOfTheHeaderIndexAndSummaryIsRead(t *testing.T) {
	// The items are the magic text, the header, the chunks, the packed index and the index's offset.
	var items []cbor.RawMessage
	for rest := fixture("run.rec"); len(rest) > 0; {
		var item cbor.RawMessage
		rest = must(cbor.UnmarshalFirst(rest, &item))
		items = append(items, item)
	}
	var (
		packed []byte
		index  recording.Index
		stored summary
	)
	decodeStrictly(t, items[1], &recording.Header{})
	decodeStrictly(t, items[len(items)-2], &packed)
	decodeStrictly(t, must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(packed))))), &index)
	decodeStrictly(t, index.Summary, &stored)

	// The log has gained fields since, so it is made afresh from the messages. It must lose nothing.
	opened := must(replay.Open("testdata/run.rec", func(float64) {}))
	for i := range opened.History.Entries {
		e := &opened.History.Entries[i]
		e.MissionID, e.Status, e.Final, e.Routed = "", "", false, 0
	}
	t.Cleanup(func() { _ = opened.Close() })
	equal(t, "the scene", opened.Scene, stored.Scene)
	equal(t, "the history", opened.History, stored.History)
}

func TestTheRecordingReplays(t *testing.T) {
	opened := must(replay.Open("testdata/run.rec", func(float64) {}))
	t.Cleanup(func() { _ = opened.Close() })

	equal(t, "the flaw", opened.Flaw, "")
	equal(t, "the length", opened.Length, 1500*time.Millisecond)
	equal(t, "the robots", opened.Scene.Names(), []string{"fred", "barney"})
	equal(t, "the first door", opened.Scene.Doors[0],
		telemetry.Door{Name: "store-door", From: telemetry.Point{7.4, 3}, To: telemetry.Point{8.6, 3}})
	equal(t, "a decision", opened.History.Entries[10], telemetry.Entry{
		ID: 10, Time: 0.7, Robot: 1, Kind: "decision", Mission: "walk", Title: "goto Hall for walk",
		Reason:  "Hall → Lab costs 12 s, against 18 s for Lab → Hall",
		Outcome: "adopt", Trigger: "fred has moved its commitment", Adequacy: 1, Routed: 0.9,
		Options: []telemetry.Option{
			{Mission: "walk", Step: "goto Hall", Order: []string{"goto Hall", "goto Lab"},
				Value: 2, Cost: 12.221016126114865, Chosen: true},
			{Mission: "joint", Step: "goto Lab", Order: []string{"goto Lab", "goto Hall"},
				Value: 2, Cost: 17.639087367103194},
		},
	})

	fred := must(opened.Frame(opened.Length)).Robots[0]
	equal(t, "fred's last frame",
		fmt.Sprintf("%s at %.1f, satisfaction %.3f, sonar %.3f, %d lidar hits, %s",
			fred.State, fred.Pose[:2], fred.Satisfaction, fred.Echoes, len(fred.Hits), fred.Step),
		"driving at [3.5 1.5], satisfaction 0.556, sonar [2.123], 16 lidar hits, goto Desk")

	report := must(conformance.Check(readScenario("recording.yaml"), bytes.NewReader(fixture("run.rec"))))
	if !report.Conforms {
		t.Errorf("it does not conform: %+v", report.Fault)
	}
}

// A field with no tag is stored under its Go name, so that renaming the field would lose its data silently.
func TestEveryFieldThatARecordingCanHoldHasATag(t *testing.T) {
	types := append(slices.Collect(maps.Values(recordable())),
		reflect.TypeFor[recording.Header](), reflect.TypeFor[recording.Index](), reflect.TypeFor[summary]())
	equal(t, "the fields with no cbor tag", untagged(types...), nil)
}

func TestAFieldWithNoTagIsFound(t *testing.T) {
	type leaf struct{ Bare int }
	type root struct {
		Leaves map[string][]*leaf `cbor:"leaves"`
		Option int                `cbor:",omitempty"`
	}
	equal(t, "the fields", untagged(reflect.TypeFor[root]()),
		[]string{"stored_test.root.Option", "stored_test.leaf.Bare"})
}

// untagged lists the stored fields that have no key in a cbor tag, in some types and in all that they hold.
func untagged(types ...reflect.Type) (fields []string) {
	seen := map[reflect.Type]bool{}
	for ; len(types) > 0; types = types[1:] {
		t := types[0]
		if seen[t] {
			continue
		}
		seen[t] = true

		switch t.Kind() {
		case reflect.Array, reflect.Map, reflect.Pointer, reflect.Slice:
			types = append(types, t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				key, _, _ := strings.Cut(field.Tag.Get("cbor"), ",")
				if key == "-" || !field.IsExported() && !field.Anonymous {
					continue
				}
				// An embedded struct has no key: its fields are stored among its holder's.
				if key == "" && !field.Anonymous {
					fields = append(fields, t.String()+"."+field.Name)
				}
				types = append(types, field.Type)
			}
		}
	}
	return fields
}

func TestEveryEndpointIsListedAsRecordable(t *testing.T) {
	listed := map[string]bool{}
	for key := range recordable() {
		listed[key.rosType] = true
	}

	declaration := regexp.MustCompile(`bus\.(?:Topic|Service|Action)\[.*\]\{[^}]*Type: +"([^"]+)"`)
	declared := map[string]bool{}
	for _, folder := range []string{"msgs", "sim", "internal/view/telemetry"} {
		for _, file := range must(filepath.Glob("../../" + folder + "/*.go")) {
			for _, match := range declaration.FindAllSubmatch(must(os.ReadFile(file)), -1) {
				declared[string(match[1])] = true
			}
		}
	}
	equal(t, "the types in recordable", listed, declared)
}
