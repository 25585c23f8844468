package siteedit

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// maxNearby is the most files that are searched for scenarios and maps.
const maxNearby = 2000

// files holds the texts that a change to a site may touch.
type files struct {
	texts map[string]string // by path
	raw   map[string][]byte // by path, as on the disk; nil for a file that does not exist yet

	scenarios []string // the paths of other scenarios that use the site
	rules     []string // the paths of rule files
}

func (f *files) read(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var report yamlfile.Report
	text := report.Text(path, bytes.NewReader(data))
	if report.Err != nil {
		return report.Err
	}
	f.texts[path], f.raw[path] = text, data
	return nil
}

// holds reports whether a file has been read, by whatever path.
func (f *files) holds(path string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.texts)), func(other string) bool {
		return sameFile(path, other)
	})
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// nearby returns the YAML files that contain a word, in some folders and their direct subfolders.
func nearby(word string, folders ...string) (found []string) {
	var paths []string
	for _, folder := range folders {
		paths = append(paths, yamlIn(folder)...)
	}
	for _, folder := range folders {
		inner, _ := os.ReadDir(folder) // a folder that cannot be read has nothing to find
		for _, entry := range inner {
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && len(paths) < maxNearby {
				paths = append(paths, yamlIn(filepath.Join(folder, entry.Name()))...)
			}
		}
	}

	for _, path := range paths[:min(len(paths), maxNearby)] {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > yamlfile.MaxBytes {
			continue
		}
		f := &files{texts: map[string]string{}, raw: map[string][]byte{}}
		if f.read(path) == nil && strings.Contains(f.texts[path], word) &&
			!slices.ContainsFunc(found, func(other string) bool { return sameFile(path, other) }) {
			found = append(found, path)
		}
	}
	return found
}

func yamlIn(folder string) (paths []string) {
	all, _ := os.ReadDir(folder) // a folder that cannot be read has nothing to find
	for _, entry := range all {
		if kind := filepath.Ext(entry.Name()); kind == ".yaml" || kind == ".yml" {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// addScenarios reads the scenarios in and under some folders that use a site's file.
func (f *files) addScenarios(site string, folders ...string) {
	for _, path := range nearby(filepath.Base(site), folders...) {
		if f.holds(path) || f.read(path) != nil {
			continue
		}
		named := parse(f.texts).at(location{path, []string{"site"}})
		if named.IsScalar() && sameFile(named.ResolvePath(""), site) {
			f.scenarios = append(f.scenarios, path)
		} else {
			delete(f.texts, path)
		}
	}
}

// ruleFiles returns the values by which a site or a scenario names a rule file.
func ruleFiles(top yamlfile.Value) (names []yamlfile.Value) {
	for _, rules := range []yamlfile.Value{top.Key("rules"), top.Key("site").Key("rules")} {
		for _, name := range []yamlfile.Value{rules, rules.Key("file")} {
			if name.IsScalar() {
				names = append(names, name)
			}
		}
	}
	return names
}

// addRules reads the rule files that the files name.
func (f *files) addRules() {
	d := parse(f.texts)
	for _, path := range slices.Sorted(maps.Keys(f.texts)) {
		for _, name := range ruleFiles(d.at(location{path: path})) {
			if rules := name.ResolvePath(""); !f.holds(rules) && f.read(rules) == nil {
				f.rules = append(f.rules, rules)
			}
		}
	}
}

// digest returns a text that changes whenever one of some files does.
func digest(paths []string) string {
	hash := sha256.New()
	for _, path := range paths {
		data, _ := os.ReadFile(path) // a file that is gone counts as empty
		hash.Write(data)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// write saves the texts that have changed, and returns their paths. If one cannot be written, it puts the
// others back.
func (f *files) write(texts map[string]string) (changed []string, _ error) {
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		info, err := os.Stat(path)
		if err == nil && texts[path] == f.texts[path] {
			continue
		}
		if err == nil && info.Mode().Perm()&0o222 == 0 {
			return nil, problem(path, "it is read-only; allow writing to it, and save again")
		}
		if now, _ := os.ReadFile(path); !bytes.Equal(now, f.raw[path]) {
			return nil, problem(path, "it has changed just now; save again")
		}
		changed = append(changed, path)
	}

	for i, path := range changed {
		text := texts[path]
		if bytes.Contains(f.raw[path], []byte("\r")) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if err := atomicfile.Write(path, []byte(text)); err != nil {
			err = yamlfile.CannotWrite(path, err)
			for _, done := range changed[:i] {
				err = errors.Join(err, atomicfile.Write(done, f.raw[done]))
			}
			return nil, err
		}
	}
	return changed, nil
}
