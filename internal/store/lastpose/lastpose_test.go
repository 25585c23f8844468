package lastpose

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/nodes/navigator"
)

func TestTheDiskIsSparedAndSettingOffIsWrittenAtOnce(t *testing.T) {
	at := func(x float64, moving bool) navigator.LastPose {
		return navigator.LastPose{Pose: geom.NewPose(x, 0, 0), Moving: moving}
	}
	for _, c := range []struct {
		story         string
		written, pose navigator.LastPose
		waited, want  bool
	}{
		{"it stands", at(0, false), at(0.02, false), true, false},
		{"it sets off", at(0, false), at(0, true), false, true},
		{"it drives, within a second", at(0, true), at(1, true), false, false},
		{"it drives", at(0, true), at(1, true), true, true},
		{"it has stopped", at(0, true), at(0, false), true, true},
		{"it changes floor", at(0, false), navigator.LastPose{Floor: "upper"}, false, true},
	} {
		if due(c.written, c.pose, c.waited) != c.want {
			t.Errorf("%s, and the pose should be written: %v", c.story, c.want)
		}
	}
}

func TestAPoseOutlastsACrashAndAnEndInGoodOrderIsNoted(t *testing.T) {
	folder, b := t.TempDir(), local.New(zap.NewNop())
	open := func() *Store {
		s, err := Open(folder)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	pose := navigator.LastPose{Floor: "upper", Pose: geom.NewPose(1, 2, 3), Moving: true, Speed: 0.5}
	s := open()
	s.Follow(b.Port("navigator"), func() (navigator.LastPose, bool) { return pose, true })
	b.RunUntil(time.Second)

	for deadline := time.Now().Add(time.Minute); open().Before == nil && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	if crashed := open(); *crashed.Before != pose || crashed.Ended {
		t.Errorf("%+v", crashed)
	}
	if err := s.Close(); err != nil || !open().Ended {
		t.Errorf("the end is not noted: %v", err)
	}
}

func TestADamagedFileIsRefusedWithTheRemedy(t *testing.T) {
	for _, text := range []string{"", `{"x": 1`, `{"x": 1e30}`, `{"speed": -1}`} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, fileName), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(folder); err == nil || !strings.Contains(err.Error(), "remove the file") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
