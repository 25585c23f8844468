package journal_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/internal/store/journal"
)

type entries = map[string][]byte

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, folder string) (*journal.Journal, entries) {
	t.Helper()
	j, found, err := journal.Open(folder)
	must(t, err)
	t.Cleanup(func() { must(t, j.Close()) })
	return j, found
}

func expect(t *testing.T, folder string, want entries) {
	t.Helper()
	j, got := open(t, folder)
	must(t, j.Close())
	if !maps.EqualFunc(got, want, bytes.Equal) {
		t.Fatal(cmp.Diff(want, got))
	}
}

func TestChangesOutlastTheJournalsClosing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "not", "yet")
	j, found := open(t, folder)
	if len(found) != 0 || j.Path() != filepath.Join(folder, "journal.db") {
		t.Fatalf("a new journal at %s has %q", j.Path(), found)
	}

	must(t, j.Write(entries{"kept": []byte("1"), "changed": []byte("2"), "deleted": []byte("3"), "empty": {}}))
	must(t, j.Write(entries{"changed": []byte("4"), "deleted": nil, "absent": nil}))
	if err := j.Write(entries{"kept": nil, strings.Repeat("too long", 5000): {}}); err == nil {
		t.Error("a key of 40 kB was taken")
	}
	must(t, j.Close())
	expect(t, folder, entries{"kept": []byte("1"), "changed": []byte("4"), "empty": {}})
}

// churn writes random changes to the journal, and applies the same changes to want.
func churn(t *testing.T, j *journal.Journal, random *rand.Rand, keys int, want entries) {
	t.Helper()
	changes := entries{}
	deleting := random.Float64()
	for range 1 + random.IntN(keys) {
		key := fmt.Sprint("mission/", random.IntN(keys))
		if random.Float64() < deleting {
			changes[key] = nil
			delete(want, key)
		} else {
			changes[key] = bytes.Repeat([]byte{byte(random.Uint32())}, random.IntN(1<<random.IntN(14)))
			want[key] = changes[key]
		}
	}
	must(t, j.Write(changes))
}

func TestASoundJournalIsNeverRefused(t *testing.T) {
	folder := t.TempDir()
	random := rand.New(rand.NewPCG(1, 1))
	want := entries{}
	for range 40 {
		j, _ := open(t, folder)
		churn(t, j, random, 2000, want)
		must(t, j.Close())
		expect(t, folder, want)
	}
}

func TestAJournalOfVersionOneOpens(t *testing.T) {
	packed, err := os.ReadFile("testdata/version-1.db.gz")
	must(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	file, err := io.ReadAll(reader)
	must(t, err)

	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "journal.db"), file, 0o600))
	expect(t, folder, entries{"a": []byte("one"), "empty": {}, "long": bytes.Repeat([]byte("x"), 5000)})
}

func TestAJournalThatIsTamperedWithWhileOpenTakesNoMore(t *testing.T) {
	for _, tamper := range []func(string) error{
		os.Remove,
		func(path string) error { return os.Truncate(path, 0) },
	} {
		j, _ := open(t, t.TempDir())
		must(t, tamper(j.Path()))
		if err := j.Write(entries{"a": {}}); !strings.Contains(fmt.Sprint(err), "while in use") {
			t.Errorf("got %v", err)
		}
	}
}

const writerFolder = "JOURNAL_TEST_FOLDER"

// writeForEver counts in two entries, and prints each count once it is written.
func writeForEver(t *testing.T, folder string) {
	fmt.Println(0)
	j, _ := open(t, folder)
	for count := 1; ; count++ {
		text := []byte(strconv.Itoa(count))
		must(t, j.Write(entries{"a": text, "b": text}))
		fmt.Println(count)
	}
}

func TestAKilledWriterLosesNothingThatItWasToldIsWritten(t *testing.T) {
	if folder := os.Getenv(writerFolder); folder != "" {
		writeForEver(t, folder)
	}

	for round := range 30 {
		folder := t.TempDir()
		writer := exec.Command(os.Args[0], "-test.run", t.Name())
		writer.Env = append(os.Environ(), writerFolder+"="+folder)
		out, err := writer.StdoutPipe()
		must(t, err)
		must(t, writer.Start())

		lines := bufio.NewScanner(out)
		written := 0
		lines.Scan()
		time.Sleep(time.Duration(round*round) * 40 * time.Microsecond) // the first kills come during create
		must(t, writer.Process.Kill())
		for lines.Scan() {
			written++
		}
		_ = writer.Wait() // it was killed

		_, found := open(t, folder)
		count, _ := strconv.Atoi(string(found["a"]))
		files, _ := os.ReadDir(folder)
		if count < written || !bytes.Equal(found["a"], found["b"]) || len(files) > 1 {
			t.Fatalf("after %d writes there is %q, in %v", written, found, files)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	j, _ := open(b, b.TempDir())
	for i := 0; b.Loop(); i++ {
		must(b, j.Write(entries{strconv.Itoa(i): make([]byte, 500)}))
	}
}
