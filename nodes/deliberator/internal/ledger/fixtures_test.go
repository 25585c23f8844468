package ledger

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/internal/store/journal"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// fixture returns the entries of a journal that an earlier release wrote.
func fixture(t *testing.T, name string) map[string][]byte {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}

	packed, err := os.ReadFile(filepath.Join("../../../../test/stored/testdata", name))
	check(err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	check(err)
	database, err := io.ReadAll(reader)
	check(err)
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "journal.db"), database, 0o600))

	j, entries, err := journal.Open(folder)
	check(err)
	check(j.Close())
	return entries
}

// Read passes over a field that it does not know, so a changed cbor tag would lose data with no error.
func TestEveryStoredFieldIsStillRead(t *testing.T) {
	strict, err := cbor.DecOptions{
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField, FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
	}.DecMode()
	if err != nil {
		t.Fatal(err)
	}

	seen := map[string]bool{}
	for _, name := range []string{"journal.db.gz", "team-journal.db.gz"} {
		for key, value := range fixture(t, name) {
			_, id, _ := strings.Cut(key, "/")
			kind := strings.TrimSuffix(key, id)
			seen[kind] = true

			kept := &team.Kept{}
			into := map[string]any{
				headKey: &Head{}, goalKey: &msgs.MissionGoal{}, stateKey: &MissionState{},
				pastKey: &Past{}, teamKey: kept,
			}[kind]
			if err := strict.Unmarshal(value, into); err != nil {
				t.Errorf("%s, entry %s: %v", name, key, err)
			}
			if len(kept.Mission.Order) == 0 {
				continue
			}

			var order team.Order
			if err := strict.Unmarshal(kept.Mission.Order, &order); err != nil {
				t.Errorf("%s, the order in entry %s: %v", name, key, err)
			}
			seen["order"] = true
			seen["help"] = seen["help"] || order.Help != nil
		}
	}

	for _, kind := range []string{headKey, goalKey, stateKey, pastKey, teamKey, "order", "help"} {
		if !seen[kind] {
			t.Errorf("no fixture has any %q, so that was not checked", kind)
		}
	}
}

func TestAStoredMissionKeepsItsImportance(t *testing.T) {
	saved, err := Read(fixture(t, "journal.db.gz"))
	if err != nil {
		t.Fatal(err)
	}
	pending := saved.Pending()
	at := slices.IndexFunc(pending, func(goal msgs.MissionGoal) bool { return goal.Name == "laden" })
	if at < 0 {
		t.Fatal("mission laden is not pending")
	}
	if importance := saved.States[pending[at].ID].Importance; importance != 6 {
		t.Errorf("mission laden has importance %g, want 6", importance)
	}
}
