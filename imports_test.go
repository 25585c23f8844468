package milou_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/milou-robot/milou/bus"
)

const module = "github.com/milou-robot/milou"

// rows lists every package of the module, by its folder. A package imports only from its own row and from
// rows with a lower number. "x/..." is x and all folders under it. The lowest row that matches counts,
// but a package that matches helperRow is always in that row.
var rows = [][]string{
	0: {"internal/text", "internal/geom/...", "bus", "msgs", "hardware", "behaviour/...", "skill", "job"},
	1: {"internal/model/...", "internal/planning/...", "internal/rosmsg/..."},
	2: nodes,
	3: {
		"internal/files/...", "internal/scenario", "internal/device/...",
		"hardware/...", "bus/local", "bus/ros2/...", "examples", "internal/api/v1",
	},
	4: {"internal/store/...", "sim/..."},
	5: {"internal/run/..."},
	6: {"internal/view/..."},
	7: {"internal/api/...", "internal/console/...", "internal/proof/..."},
	8: {"internal/lab/...", "internal/ros/..."},
	9: {"cmd/milou/...", "."},

	// Programs that are not part of the milou command.
	10: {"examples/...", "msgs/internal/msggen"},

	// Helpers that only tests may import.
	helperRow: {
		"internal/transcript", "bus/internal/bustest", "test/...",
		"nodes/deliberator/internal/rig",
	},
}

// helperRow is the row of the tests' helpers. Some of them lie within the folders of lower rows.
const helperRow = 11

var nodes = []string{
	"nodes/deliberator/...", "nodes/navigator/...", "nodes/nav2/...", "nodes/skills/...", "nodes/building",
}

// nodeRow is the row of the nodes. The rows up to it hold every package that a node can reach, and they
// must be deterministic: no I/O, no wall clock or timer, no goroutine and no unseeded random number.
const nodeRow = 2

// deterministic lists the packages outside the module that the rows up to nodeRow may import, each with the
// names that they may use. An empty list allows every name.
var deterministic = map[string]string{
	"bytes": "", "cmp": "", "container/heap": "", "crypto/sha256": "", "encoding/binary": "",
	"encoding/json": "", "errors": "", "hash/fnv": "", "iter": "", "maps": "", "math": "", "math/bits": "",
	"reflect": "", "regexp": "", "slices": "", "sort": "", "strconv": "", "strings": "", "unicode": "",
	"unicode/utf8": "",

	"github.com/agnivade/levenshtein": "",
	"github.com/fxamacker/cbor/v2":    "",
	"github.com/robfig/cron/v3":       "NewParser SpecSchedule Minute Hour Dom Month Dow Descriptor",
	"golang.org/x/text/unicode/norm":  "",
	"gonum.org/v1/gonum/num/quat":     "",
	"gonum.org/v1/gonum/spatial/r3":   "",

	"context":      "Context",
	"fmt":          "Append Appendf Errorf Sprint Sprintf Sprintln Stringer",
	"math/rand/v2": "New NewPCG PCG Rand", // the functions of the package itself seed themselves
	"sync":         "Mutex Once OnceValue",
	"time": "Duration ParseDuration Nanosecond Microsecond Millisecond Second Minute Hour" +
		" Time Location UTC Date Parse Unix UnixMilli RFC3339 DateOnly",

	// A node writes to the logger that its port gives it, and opens none of its own.
	"go.uber.org/zap": "Logger NewNop Field Bool Duration Error Float64 Int String Stringer Uint32 Uint64",
}

const maxInternalFolders = 20

// A rule returns a sentence for each way in which a file breaks it.
type rule func(sourceFile) (faults []string)

var rules = []rule{
	importsPointDown, nodesAreDeterministic, nodesAreApart, fewStartNodes, viewSendsNothing,
	onlyTheCommandImportsLab, examplesArePublic, noDotImports,
}

func importsPointDown(f sourceFile) (faults []string) {
	own := rowOf(f.folder)
	if own < 0 {
		return []string{"its package is in no row; add it to the rows in imports_test.go"}
	}
	for _, imported := range f.ownImports {
		if row := rowOf(imported); row > own {
			faults = append(faults, fmt.Sprintf("row %d imports %s from row %d", own, imported, row))
		}
	}
	return faults
}

func nodesAreDeterministic(f sourceFile) (faults []string) {
	if row := rowOf(f.folder); row < 0 || row > nodeRow {
		return nil
	}
	for _, imported := range f.otherImports {
		if _, ok := deterministic[imported]; !ok {
			faults = append(faults, "imports "+imported+", which is not known to be deterministic")
		}
	}
	for _, used := range f.selectors {
		allowed := strings.Fields(deterministic[used.from])
		if len(allowed) > 0 && !slices.Contains(allowed, used.name) {
			faults = append(faults, "uses "+used.from+"."+used.name+", which is not known to be deterministic")
		}
	}
	for node := range ast.Preorder(f.syntax) {
		switch node := node.(type) {
		case *ast.GoStmt:
			faults = append(faults, "starts a goroutine")
		case *ast.CallExpr:
			if called, ok := node.Fun.(*ast.Ident); ok && (called.Name == "print" || called.Name == "println") {
				faults = append(faults, "prints")
			}
		}
	}
	return faults
}

func nodesAreApart(f sourceFile) (faults []string) {
	for _, imported := range f.ownImports {
		for _, node := range nodes {
			if within(imported, node) && within(f.folder, nodes...) && !within(f.folder, node) {
				faults = append(faults, "imports another node, "+imported)
			}
		}
	}
	return faults
}

func fewStartNodes(f sourceFile) (faults []string) {
	if within(f.folder, "internal/run/...", "internal/ros/...", "internal/lab/...", "examples/...") {
		return nil
	}
	for _, used := range f.selectors {
		if used.name == "Start" && path.Dir(used.from) == module+"/nodes" {
			faults = append(faults, "starts a node, "+path.Base(used.from))
		}
	}
	return faults
}

func viewSendsNothing(f sourceFile) (faults []string) {
	if !within(f.folder, "internal/view/...") {
		return nil
	}
	for _, used := range f.selectors {
		if used.from == "" && sends(used.name) {
			faults = append(faults, "can send a message through "+used.name)
		}
	}
	return faults
}

// sends reports whether a name is a method of package bus that does more than listen. It goes by the name
// alone, so view must not give such a name to a method or a field of its own.
func sends(method string) bool {
	if slices.Contains([]string{"Now", "Every", "Log", "Subscribe"}, method) {
		return false
	}
	return slices.ContainsFunc([]reflect.Type{
		reflect.TypeFor[bus.Port](), reflect.TypeFor[bus.Topic[any]](),
		reflect.TypeFor[bus.Service[any, any]](), reflect.TypeFor[bus.Action[any, any, any]](),
	}, func(t reflect.Type) bool {
		_, ok := t.MethodByName(method)
		return ok
	})
}

func onlyTheCommandImportsLab(f sourceFile) (faults []string) {
	for _, imported := range f.ownImports {
		if within(imported, "internal/lab/...") && !within(f.folder, "internal/lab/...", "cmd/milou/...") {
			faults = append(faults, "imports "+imported+", which is for cmd/milou alone")
		}
	}
	return faults
}

// examplesArePublic makes sure that a user can copy any example into another module.
func examplesArePublic(f sourceFile) (faults []string) {
	for _, imported := range f.ownImports {
		if within(f.folder, "examples/...") && slices.Contains(strings.Split(imported, "/"), "internal") {
			faults = append(faults, "imports "+imported+", which no other module can")
		}
	}
	return faults
}

// noDotImports protects the other rules, which know an imported name by the package's name before it.
func noDotImports(f sourceFile) (faults []string) {
	for _, spec := range f.syntax.Imports {
		if spec.Name != nil && spec.Name.Name == "." {
			faults = append(faults, "has a dot import")
		}
	}
	return faults
}

// within reports whether a folder matches any of the patterns.
func within(folder string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		root, tree := strings.CutSuffix(pattern, "/...")
		return folder == root || tree && strings.HasPrefix(folder, root+"/")
	})
}

// rowOf returns the row of the package in a folder, or -1 if it is in no row.
func rowOf(folder string) int {
	if within(folder, rows[helperRow]...) {
		return helperRow
	}
	return slices.IndexFunc(rows, func(patterns []string) bool { return within(folder, patterns...) })
}

// sourceFile is what the rules need to know of a Go file.
type sourceFile struct {
	folder       string   // relative to the module's root
	ownImports   []string // the folders of the packages that it imports from this module
	otherImports []string // the paths of the packages that it imports from elsewhere
	selectors    []selector
	syntax       *ast.File
}

// selector is an expression x.name.
type selector struct {
	from string // the import path if x names a package, and otherwise empty
	name string
}

func parse(tree fs.FS, name string) (sourceFile, error) {
	f := sourceFile{folder: path.Dir(name)}
	source, err := fs.ReadFile(tree, name)
	if err != nil {
		return f, err
	}
	f.syntax, err = parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	if err != nil {
		return f, err
	}

	paths := map[string]string{} // import paths, by the file's names for them
	for _, spec := range f.syntax.Imports {
		imported := strings.Trim(spec.Path.Value, "\"`")
		if spec.Name != nil {
			paths[spec.Name.Name] = imported
		} else {
			paths[path.Base(strings.TrimSuffix(strings.TrimSuffix(imported, "/v2"), "/v3"))] = imported
		}
		if within(imported, module+"/...") {
			f.ownImports = append(f.ownImports, path.Join(".", strings.TrimPrefix(imported, module)))
		} else {
			f.otherImports = append(f.otherImports, imported)
		}
	}

	for node := range ast.Preorder(f.syntax) {
		if expression, ok := node.(*ast.SelectorExpr); ok {
			used := selector{name: expression.Sel.Name}
			if x, ok := expression.X.(*ast.Ident); ok {
				used.from = paths[x.Name]
			}
			f.selectors = append(f.selectors, used)
		}
	}
	return f, nil
}

// check applies the rules to every Go file of a module but its tests, whatever the file's build tags.
func check(t *testing.T, tree fs.FS) (faults []string) {
	t.Helper()
	internalFolders := 0
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && ignored(entry.Name()):
			return fs.SkipDir
		case entry.IsDir() && path.Dir(name) == "internal":
			internalFolders++
		case path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go"):
			file, err := parse(tree, name)
			if err != nil {
				return err
			}
			for _, rule := range rules {
				for _, fault := range rule(file) {
					faults = append(faults, name+": "+fault)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if internalFolders > maxInternalFolders {
		faults = append(faults, fmt.Sprintf("internal has %d folders; the limit is %d",
			internalFolders, maxInternalFolders))
	}
	return faults
}

// ignored reports whether the go command passes over a folder with this name.
func ignored(name string) bool {
	return name[0] == '.' || name[0] == '_' || name == "testdata" || name == "node_modules"
}

func TestTheCodeKeepsToTheArchitecture(t *testing.T) {
	for _, fault := range check(t, os.DirFS(".")) {
		t.Error(fault)
	}
}

func TestEachRuleCanFail(t *testing.T) {
	// In a sample's code, @ stands for the module's path.
	for _, sample := range []struct{ folder, code, fault string }{
		{"internal/util", ``, "in no row"},
		{"nodes/fourth", ``, "in no row"},
		{"nodes/navigator", `import "@/internal/scenario"`, "row 2 imports internal/scenario from row 3"},
		{"hardware", `import "@/hardware/link"`, "row 0 imports hardware/link from row 3"},
		{"internal/run", `import "@"`, "row 5 imports . from row 9"},
		{"cmd/milou", `import "@/internal/transcript"`, "row 9 imports internal/transcript"},
		{"nodes/deliberator", `import "@/nodes/deliberator/internal/rig"`, "rig from row 11"},
		{"nodes/navigator", `import "@/test/sensortest"`, "sensortest from row 11"},

		{"internal/geom/grid", `import "os"`, "imports os"},
		{"msgs", `import "go.etcd.io/bbolt"`, "imports go.etcd.io/bbolt"},
		{"nodes/skills", `import "fmt"; func f() { fmt.Println() }`, "uses fmt.Println"},
		{"nodes/skills", `func f() { println() }`, "prints"},
		{"nodes/skills", `import "go.uber.org/zap"; var log = zap.NewExample()`, "zap.NewExample"},
		{"internal/model/site", `import clock "time"; var now = clock.Now`, "uses time.Now"},
		{"bus", `import "time"; var timer = time.NewTimer(1)`, "uses time.NewTimer"},
		{"skill", `import "context"; var limit = context.WithTimeout`, "uses context.WithTimeout"},
		{"nodes/deliberator/internal/team", `func f() { go func() {}() }`, "starts a goroutine"},
		{"internal/model/site", `import "sync"; var group sync.WaitGroup`, "uses sync.WaitGroup"},
		{"internal/planning/meta", `import "math/rand/v2"; var n = rand.Int()`, "uses math/rand/v2.Int"},
		{"internal/planning/meta", `import "crypto/rand"`, "imports crypto/rand"},
		{"internal/text", `import . "time"; var now = Now()`, "dot import"},

		{"nodes/deliberator/internal/travel", `import "@/nodes/navigator"`, "imports another node"},
		{"internal/console", `import n "@/nodes/skills"; var start = n.Start`, "starts a node, skills"},
		{"internal/view/plot", `var send = topic.Publisher(port)`, "through Publisher"},
		{"internal/view/plot", `var send = action.Client(port)`, "through Client"},
		{"internal/view/plot", `var send = port.Advertise(topic)`, "through Advertise"},
		{"internal/ros", `import "@/internal/lab/train"`, "for cmd/milou alone"},
		{"examples/skill", `import "@/internal/geom"`, "no other module"},
	} {
		// No build has both tags, so this also shows that tags hide no file.
		source := "//go:build ros2 && !ros2\n\npackage p; " + strings.ReplaceAll(sample.code, "@", module)
		faults := check(t, fstest.MapFS{sample.folder + "/sample.go": {Data: []byte(source)}})
		if len(faults) != 1 || !strings.Contains(faults[0], sample.fault) {
			t.Errorf("%s, `%s`: got %q, want only %q", sample.folder, sample.code, faults, sample.fault)
		}
	}
}

func TestTooManyInternalFoldersFail(t *testing.T) {
	tree := fstest.MapFS{}
	for i := range maxInternalFolders + 1 {
		if faults := check(t, tree); faults != nil {
			t.Fatalf("%d folders: %q", i, faults)
		}
		tree[fmt.Sprint("internal/folder", i)] = &fstest.MapFile{Mode: fs.ModeDir}
	}
	if check(t, tree) == nil {
		t.Errorf("%d folders pass", len(tree))
	}
}
