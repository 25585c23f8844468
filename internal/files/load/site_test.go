package load_test

import (
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
)

func TestWallsAloneGiveASiteItsBounds(t *testing.T) {
	const corner = "walls: [[-2, 1, 6, 1], [6, 1, 6, 4]]\n"

	file, err := load.Parse("s.yaml", []byte(corner))
	if err != nil || file.Site.Bounds != geom.BoxAround(geom.Point{X: -2, Y: 1}, geom.Point{X: 6, Y: 4}) {
		t.Errorf("got %+v, %v", file.Site, err)
	}
	if err := validate(t, "site", []byte(corner)); err != nil {
		t.Error(err)
	}

	for text, cause := range map[string]string{
		"walls: [[0, 0, 9, 0]]":              `span no floor; add "bounds`,
		"walls: [[0, 0, 9000, 9000]]":        "too large",
		"walls: []":                          "needs one of map or bounds",
		corner + "places: {A: {at: [7, 2]}}": `wider "bounds"`,
	} {
		_, err := load.Parse("s.yaml", []byte(text))
		expectError(t, err, "s.yaml:", cause)
	}
}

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
