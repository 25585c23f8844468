package atomicfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/atomicfile"
)

func TestAWriteRemovesOnlyWhatCrashesHaveLeftOfItsFile(t *testing.T) {
	folder := t.TempDir()
	ages := map[string]time.Duration{
		"pose.json.draft-CRASHED2": time.Hour, "pose.json.draft-UNDERWAY": 0,
		"pose.json.ORIGINAL": time.Hour, "list.json.draft-ANOTHER2": time.Hour,
	}
	for name, age := range ages {
		path, at := filepath.Join(folder, name), time.Now().Add(-age)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, at, at)); err != nil {
			t.Fatal(err)
		}
	}

	if err := atomicfile.Write(filepath.Join(folder, "pose.json"), []byte("{}")); err != nil {
		t.Fatal(err)
	}
	for name := range ages {
		if _, err := os.Stat(filepath.Join(folder, name)); (err != nil) != (name == "pose.json.draft-CRASHED2") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
