package statefolder_test

import (
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/store/statefolder"
)

func TestTheDefaultFollowsXDG(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for base, want := range map[string]string{
		"": "/home/ada/.local/state/milou", "relative": "/home/ada/.local/state/milou", "/srv": "/srv/milou",
	} {
		t.Setenv("XDG_STATE_HOME", base)
		if got, err := statefolder.Default(); got != want || err != nil {
			t.Errorf("with %q it is %q: %v", base, got, err)
		}
	}
}

func TestWithNoHomeTheRemedyIsGiven(t *testing.T) {
	t.Setenv("HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	if _, err := statefolder.Default(); err == nil || !strings.Contains(err.Error(), "--state") {
		t.Error(err)
	}
}
