package yamledit_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/yamledit"
	"github.com/milou-robot/milou/internal/files/yamlfile"
)

func TestOnlyWhatIsAskedChanges(t *testing.T) {
	set := func(path ...string) func(string) string {
		return func(text string) string { return yamledit.Set(text, "[9, 9]", path...) }
	}
	remove := func(path ...string) func(string) string {
		return func(text string) string { return yamledit.Delete(text, path...) }
	}

	for _, c := range []struct {
		before string
		change func(string) string
		after  string
	}{
		{"p:\n  A: {at: [1, 2], r: 1}   # hall\n", set("p", "A", "at"), "p:\n  A: {at: [9, 9], r: 1}   # hall\n"},
		{"p:\n    A: 1  # a\n\n# next\nq: 2", set("p", "B"), "p:\n    A: 1  # a\n    B: [9, 9]\n\n# next\nq: 2"},
		{"m: x\n# end\n", set("p", "#1: 'x'"), "m: x\np:\n  \"#1: 'x'\": [9, 9]\n# end\n"},
		{"p: {}  # none\nq: 1\n", set("p", "A"), "p:  # none\n  A: [9, 9]\nq: 1\n"},
		{"s: {p: {A: 1}}\n", set("s", "d", "x"), "s: {p: {A: 1}, d: {x: [9, 9]}}\n"},
		{"p: {\n  A: 1  # a\n}\n", set("p", "B"), "p: {\n  A: 1,  # a\n  B: [9, 9]\n}\n"},
		{"A:\n  at:\n  - 1  # x\n  - 2\n  r: 1\n", set("A", "at"), "A:\n  # x\n  at: [9, 9]\n  r: 1\n"},
		{"p:\n  # first\n  A: 1  # gone\n  B: 2\n", remove("p", "A"), "p:\n  # first\n  # gone\n  B: 2\n"},
		{"bay [east: 1\nshop, 't hoek: 2\nC: 3\n", remove("C"), "bay [east: 1\nshop, 't hoek: 2\n"},
		{`{"A":{"x":1}}`, func(text string) string { return yamledit.Rename(text, "B", "A") }, `{"B":{"x":1}}`},
		{"p: {A: 1, B: 2, C: 3}", remove("p", "B"), "p: {A: 1, C: 3}"},
		{"p: {A: 1, Bob's: 2}", remove("p", "Bob's"), "p: {A: 1}"},
	} {
		if got := c.change(c.before); got != c.after {
			t.Errorf("%q became %q", c.before, got)
		}
	}
}

func TestAPatchChangesOnlyItsOwnScalar(t *testing.T) {
	const text = "é: {name: A, to: A, by: 'A', AA: \"A\"}  # A\nl:\n  - A: 1\n"
	at := func(line, column int) yamledit.Patch {
		return yamledit.Patch{Line: line, Column: column, Old: "A", New: "b, c"}
	}
	first := yamledit.Patch{Line: 3, Column: 5, Old: "A", Before: "f: g"}

	patches := []yamledit.Patch{at(1, 19), at(1, 18), at(1, 25), first, at(2, 1), at(9, 1)}
	got := yamledit.Apply(text, patches)
	if got != "é: {name: A, to: \"b, c\", by: \"b, c\", AA: \"A\"}  # A\nl:\n  - f: g\n    A: 1\n" {
		t.Error(got)
	}
}

var names = []string{"A", "room 2", "Bob's", "café", "a: b", "#3", "<i>", `"q"`, "x,y", "101", "[z]", "会议室"}

// write returns a tree as YAML, in a random mixture of styles and with comments.
func write(random *rand.Rand, tree map[string]any, margin string, flow bool) string {
	comment := func() string {
		return []string{"", fmt.Sprintf("  # it's {%d: [", random.Uint32())}[random.IntN(2)]
	}
	var parts []string
	for _, name := range names {
		inner, nested := tree[name].(map[string]any)
		key := yamlfile.Quote(name) + ":"
		switch {
		case tree[name] == nil:
		case !nested && flow:
			parts = append(parts, key+" [v, w]")
		case !nested:
			list := []string{" [v, w]", "\n" + margin + "- v\n" + margin + "- w"}[random.IntN(2)]
			parts = append(parts, margin+key+list+comment())
		case flow:
			parts = append(parts, key+" "+write(random, inner, margin, true))
		case random.IntN(2) == 0 || len(inner) == 0:
			parts = append(parts, margin+key+" "+write(random, inner, margin, true)+comment())
		default:
			parts = append(parts, margin+key+comment()+"\n"+write(random, inner, margin+"   ", false))
		}
	}
	if flow {
		return "{" + strings.Join(parts, []string{", ", "," + comment() + "\n " + margin}[random.IntN(2)]) + "}"
	}
	return strings.Join(parts, []string{"\n", "\n\n"}[random.IntN(2)])
}

func randomTree(random *rand.Rand, depth int) map[string]any {
	tree := map[string]any{}
	for range random.IntN(4) {
		name := names[random.IntN(len(names))]
		if depth == 1 {
			tree[name] = []any{"v", "w"}
		} else {
			tree[name] = randomTree(random, depth-1)
		}
	}
	return tree
}

// pruned returns a tree without its empty mappings, since each may be written as null or as {}.
func pruned(value any) any {
	tree, is := value.(map[string]any)
	if !is {
		return value
	}
	kept := map[string]any{}
	for name, inner := range tree {
		if inner = pruned(inner); inner != nil {
			kept[name] = inner
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return kept
}

func TestRandomChangesAreReadBackWithEveryComment(t *testing.T) {
	comments := regexp.MustCompile(`# it's.*`)
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		tree := randomTree(random, 3)
		text := "---\nkeep: k\n" + write(random, tree, "", false) + "\n"
		first := text
		tree["keep"] = "k"

		for range 12 {
			before, parent, path := text, tree, []string{}
			for range 2 {
				name := names[random.IntN(len(names))]
				for tries := 0; parent[name] == nil && tries < 12; tries++ {
					name = names[random.IntN(len(names))]
				}
				path = append(path, name)
				if parent[name] == nil {
					parent[name] = map[string]any{}
				}
				parent = parent[name].(map[string]any)
			}

			name, other := names[random.IntN(len(names))], names[random.IntN(len(names))]
			switch choice := random.IntN(4); {
			case choice == 0 && parent[other] == nil && parent[name] != nil:
				text = yamledit.Rename(text, other, append(path, name)...)
				parent[other], parent[name] = parent[name], nil
			case choice == 1:
				text = yamledit.Delete(text, path...)
				delete(tree[path[0]].(map[string]any), path[1])
			default:
				text = yamledit.Set(text, "[y, z]", append(path, name)...)
				parent[name] = []any{"y", "z"}
			}

			var report yamlfile.Report
			got := report.Read("f", strings.NewReader(text)).Data(100)
			if report.Err != nil || !reflect.DeepEqual(pruned(got), pruned(tree)) {
				t.Fatalf("seed %d, at %q %q: %v\n%s\nbecame\n%s", seed, path, name, report.Err, before, text)
			}
		}
		for _, comment := range comments.FindAllString(first, -1) {
			if !strings.Contains(text, comment) {
				t.Fatalf("seed %d loses %s:\n%s", seed, comment, text)
			}
		}
	}
}
