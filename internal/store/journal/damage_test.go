package journal_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/milou-robot/milou/internal/store/journal"
)

func contents(t *testing.T, path string) []byte {
	t.Helper()
	file, err := os.ReadFile(path)
	must(t, err)
	return file
}

// edit changes a database behind the journal's back.
func edit(t *testing.T, path string, change func(*bolt.Tx) error) {
	t.Helper()
	db, err := bolt.Open(path, 0o600, nil)
	must(t, err)
	must(t, db.Update(change))
	must(t, db.Close())
}

func TestAJournalThatCannotBeTrustedIsRefusedAndLeftAsItIs(t *testing.T) {
	for want, spoil := range map[string]func(t *testing.T, path string){
		"damaged: it is empty": func(t *testing.T, path string) { must(t, os.Truncate(path, 0)) },
		"damaged: it has been cut short": func(t *testing.T, path string) {
			must(t, os.Truncate(path, int64(3*os.Getpagesize())))
		},
		"damaged: it does not begin as a journal": func(t *testing.T, path string) {
			must(t, os.WriteFile(path, bytes.Repeat([]byte("garbage "), 5000), 0o600))
		},
		"damaged: its entries do not match": func(t *testing.T, path string) {
			edit(t, path, func(tx *bolt.Tx) error { return tx.Bucket([]byte("entries")).Delete([]byte("a")) })
		},
		"not a journal of Milou's": func(t *testing.T, path string) {
			must(t, os.Remove(path))
			edit(t, path, func(tx *bolt.Tx) error { _, err := tx.CreateBucket([]byte("users")); return err })
		},
		"has format version 3, and this milou reads up to 2": func(t *testing.T, path string) {
			edit(t, path, func(tx *bolt.Tx) error {
				return tx.Bucket([]byte("milou journal")).Put([]byte("version"), []byte("3"))
			})
		},
		"locked by another process": func(t *testing.T, path string) { open(t, filepath.Dir(path)) },
	} {
		t.Run(want, func(t *testing.T) {
			j, _ := open(t, t.TempDir())
			must(t, j.Write(entries{"a": []byte("1")}))
			must(t, j.Close())
			spoil(t, j.Path())

			before, began := contents(t, j.Path()), time.Now()
			_, _, err := journal.Open(filepath.Dir(j.Path()))
			if text := fmt.Sprint(err); !strings.Contains(text, want) || !strings.Contains(text, j.Path()) {
				t.Errorf("got %v", err)
			}
			if !bytes.Equal(contents(t, j.Path()), before) || time.Since(began) > 3*time.Second {
				t.Errorf("the file was changed, or %v is too long", time.Since(began))
			}
		})
	}
}

func TestDamageToEitherMetaPageLosesNoEntry(t *testing.T) {
	for page := range 2 {
		folder := t.TempDir()
		want := entries{"last": []byte("acknowledged")}
		j, _ := open(t, folder)
		must(t, j.Write(want))
		must(t, j.Close())

		file := contents(t, j.Path())
		clear(file[page*os.Getpagesize():][:os.Getpagesize()])
		must(t, os.WriteFile(j.Path(), file, 0o600))
		expect(t, folder, want)
	}
}

// damage returns the file with a random fault, of a kind that disks and people cause.
func damage(file []byte, random *rand.Rand) []byte {
	size := os.Getpagesize()
	page := func() []byte { return file[random.IntN(len(file)/size)*size:][:size] }

	switch random.IntN(8) {
	case 0:
		return file[:random.IntN(len(file))]
	case 1:
		clear(page())
	case 2:
		copy(page()[8:], page()[8:])
	case 3:
		file[random.IntN(len(file))] ^= 1 << random.IntN(8)
	default: // the start of a page says where all else is
		for range 1 + random.IntN(4) {
			page()[random.IntN(96)] ^= 1 << random.IntN(8)
		}
	}
	return file
}

func TestRandomDamageGivesARefusalOrEveryEntry(t *testing.T) {
	folder := t.TempDir()
	refusals := 0
	path := filepath.Join(folder, "journal.db")
	const journals, trials = 5, 150

	for seed := range journals {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		written := entries{}
		j, _ := open(t, t.TempDir())
		for range 3 {
			churn(t, j, random, 4<<seed, written)
		}
		sound := contents(t, j.Path())

		for trial := range trials {
			damaged := damage(bytes.Clone(sound), random)
			must(t, os.WriteFile(path, damaged, 0o600))

			j, found, err := journal.Open(folder)
			if err != nil {
				refusals++
				if !bytes.Equal(contents(t, path), damaged) || !strings.Contains(err.Error(), "move") {
					t.Fatalf("seed %d, trial %d: the file was changed, or there is no remedy in: %v", seed, trial, err)
				}
				continue
			}
			if !maps.EqualFunc(found, written, bytes.Equal) {
				t.Fatalf("seed %d, trial %d: it opened with the wrong entries", seed, trial)
			}

			// What was let through must be fit to write to.
			churn(t, j, random, 4<<seed, found)
			must(t, j.Close())
			expect(t, folder, found)
		}
	}
	if refusals < journals*trials/10 {
		t.Errorf("only %d were refused, so the damage is too light to test much", refusals)
	}
}
