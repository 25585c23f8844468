package console_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/console/siteedit"
)

func TestOnlyAnAdministratorChangesASite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "site.yaml")
	if err := os.WriteFile(path, []byte("bounds: [0, 0, 4, 4]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	editor, err := siteedit.Open(path, "")
	if err != nil {
		t.Fatal(err)
	}

	for role := access.Watch; role <= access.Administer; role++ {
		ctx := access.WithCaller(t.Context(), access.Caller{Name: "ward", Role: role})
		for _, route := range []string{"/api/floor", "/api/check", "/api/save"} {
			answer := httptest.NewRecorder()
			console.Edit(editor, nil, "").ServeHTTP(answer,
				httptest.NewRequestWithContext(ctx, http.MethodPost, route, strings.NewReader("{}")))
			if (answer.Code == http.StatusForbidden) != (role < access.Administer) {
				t.Error(role, route, answer.Code, answer.Body)
			}
		}
	}
}
