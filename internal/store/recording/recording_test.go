package recording_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/msgs"
)

const messages = 35 // one message a cycle, which makes four chunks

func reading(i int) msgs.Range {
	return msgs.Range{
		Header:   msgs.Header{FrameID: "sonar_0"},
		MaxRange: float32(i),
		Range:    float32(math.Inf(-1)),
	}
}

func recorded(t *testing.T) []byte {
	t.Helper()
	var out bytes.Buffer
	w := recording.NewWriter(&out, "café.yaml", 7)
	for i := range messages {
		w.See(local.Message{
			Time: time.Duration(i) * msgs.Cycle, From: "skills", Endpoint: bus.Endpoint(msgs.SonarTopic(0)),
			Kind: local.Publication, Body: reading(i),
		})
	}

	if err := w.Close([]byte("in short")); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// read checks each message against what was recorded.
func read(t *testing.T, data []byte) (recording.Contents, error) {
	t.Helper()
	i := 0
	return recording.Read(bytes.NewReader(data), func(entry recording.Entry) {
		var body msgs.Range
		err := cbor.Unmarshal(entry.Body, &body)
		if err != nil || body != reading(i) || entry.Name != "sonar/s0" ||
			entry.Time != time.Duration(i)*msgs.Cycle {
			t.Fatalf("message %d is %+v with %+v: %v", i, entry, body, err)
		}
		i++
	})
}

// The file of version 1 is never written again: every later Milou must read it.
func TestARecordingOpensWhole(t *testing.T) {
	first, err := os.ReadFile("testdata/version1.rec")
	if err != nil {
		t.Fatal(err)
	}

	for version, data := range map[string][]byte{"this version": recorded(t), "version 1": first} {
		got, err := read(t, data)
		if err != nil || got.Messages != messages || got.CutOff || got.Scenario != "café.yaml" || got.Seed != 7 {
			t.Errorf("%s: got %+v, %v", version, got, err)
		}
	}
}

// unindexed returns a recording up to its end mark.
func unindexed(t *testing.T) []byte {
	t.Helper()
	whole := recorded(t)
	return whole[:binary.BigEndian.Uint64(whole[len(whole)-8:])]
}

func TestTheLastOfEachTopicIsFoundWithAnIndexAndWithout(t *testing.T) {
	var out bytes.Buffer
	w := recording.NewWriter(&out, "", 0)
	periods := map[string]int{"often": 1, "seldom": 37, "once": 1000, "unwanted": 3}
	for i := range 200 {
		for name, period := range periods {
			if i%period == 0 {
				w.See(local.Message{
					Time: time.Duration(i) * msgs.Cycle, Endpoint: bus.Endpoint{Name: name}, Kind: local.Publication,
				})
			}
		}
	}
	if err := w.Close([]byte("in short")); err != nil {
		t.Fatal(err)
	}

	whole := out.Bytes()
	spoilt := bytes.Clone(whole)
	spoilt[len(spoilt)-20] ^= 0xff
	for i, data := range [][]byte{whole, whole[:len(whole)-3], spoilt} {
		archive, err := recording.Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		if err != nil || (string(archive.Summary) == "in short") != (i == 0) {
			t.Fatalf("case %d: %+v, %v", i, archive, err)
		}
		if i > 0 {
			err = archive.Scan(func(recording.Entry, float64) {})
		}

		for now := 0; now < 200 && err == nil; now++ {
			last := map[string]int{}
			err = archive.At(time.Duration(now)*msgs.Cycle, func(name string) bool { return name != "unwanted" },
				func(e recording.Entry) { last[e.Name] = int(e.Time / msgs.Cycle) })
			if want := map[string]int{"often": now, "seldom": now - now%37, "once": 0}; !maps.Equal(last, want) {
				t.Fatalf("case %d, at %d: %v", i, now, last)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhereverItIsCutOnlyTheLastSecondIsLost(t *testing.T) {
	whole := unindexed(t)
	kept := 0

	for length := bytes.Index(whole, []byte("seed")) + 5; length < len(whole); length++ {
		got, err := read(t, whole[:length])
		if err != nil || !got.CutOff || got.Messages < kept || got.Messages > kept+10 {
			t.Fatalf("cut at %d of %d: %+v, %v", length, len(whole), got, err)
		}
		kept = got.Messages
	}
	if kept != messages {
		t.Errorf("without its last byte it holds %d messages", kept)
	}
}

func TestDamageANewerVersionAndAnotherKindOfFileAreRefused(t *testing.T) {
	damaged := unindexed(t)
	damaged[len(damaged)-30] ^= 0xff
	newer := bytes.Replace(recorded(t), []byte("version\x01"), []byte("version\x02"), 1)

	for want, data := range map[string][]byte{
		"damaged after 2.9s": damaged, "of version 2": newer,
		"not a Milou recording": []byte("site: plan.yaml\nrobots: []"),
	} {
		if _, err := read(t, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrPermission }

func TestAFailedWriteIsReported(t *testing.T) {
	if err := recording.NewWriter(fullDisk{}, "", 0).Close(nil); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
}
