package load_test

import (
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
)

func TestASiteLearnsItsMapUnlessItSaysOtherwise(t *testing.T) {
	for text, fixed := range map[string]bool{
		"map: topic": false, "{map: topic, learn_map: true}": false, "{map: topic, learn_map: false}": true,
	} {
		file, err := load.Parse("s.yaml", []byte(text))
		if err != nil || file.Site.FixedMap != fixed || file.Site.WithMap(nil).FixedMap != fixed {
			t.Errorf("%s gives %+v, %v", text, file.Site, err)
		}
	}

	_, err := load.Parse("s.yaml", []byte("map: topic\nlearn_map: seldom"))
	expectError(t, err, "s.yaml:2:", "true or false")
}
