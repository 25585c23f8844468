package main

import (
	"bytes"
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"keeper": main}) }

func TestTheRobotKeepsToItsRightBothWays(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace.csv")
	out, err := exec.Command("keeper", "sim", "corridor.yaml", "--trace", trace).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	text, _ := os.ReadFile(trace)
	rows, _ := csv.NewReader(bytes.NewReader(text)).ReadAll()

	var midway []float64
	for _, row := range rows {
		x, _ := strconv.ParseFloat(row[2], 64)
		y, _ := strconv.ParseFloat(row[3], 64)
		if x > 7.9 && x < 8.1 {
			midway = append(midway, y)
		}
	}
	if len(midway) == 0 || midway[0] > 0.95 || midway[len(midway)-1] < 1.65 {
		t.Errorf("it passes the middle at y = %v", midway)
	}
}
