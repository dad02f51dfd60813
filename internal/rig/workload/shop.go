package workload

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// shopPhotos are distinct photos in opencv-doc, by folder.
var shopPhotos = []struct{ folder, files string }{
	{"examples/data", `fruits.jpg baboon.jpg leuvenA.jpg ela_original.jpg squirrel_cls.jpg home.jpg aloeL.jpg board.jpg starry_night.jpg
		orange.jpg stuff.jpg licenseplate_motion.jpg messi5.jpg aero1.jpg apple.jpg left.jpg butterfly.jpg building.jpg graf1.png
		chicky_512.png rubberwhale1.png smarties.png sudoku.png aero3.jpg leuvenB.jpg pca_test1.jpg`},
	{"examples/text", `scenetext01.jpg scenetext02.jpg scenetext03.jpg scenetext04.jpg scenetext05.jpg scenetext06.jpg
		scenetext_segmented_word01.jpg scenetext_segmented_word02.jpg scenetext_segmented_word03.jpg scenetext_segmented_word04.jpg
		scenetext_segmented_word05.jpg`},
	{"opencv4/html", `plant.jpg feature_building.jpg detect_test1.jpg corridor_fld.jpg fusion_mertens.jpg person_multi_det.jpg
		fsrcnnOutput.jpg aero_det.jpg studentsSample_input.jpg detect_test2.jpg retina_TreeHdr_small.jpg cat_det.jpg handSrc.jpg
		astra_color.jpg opencv_bus_res.jpg yolo.jpg newspaper.jpg choriginal.jpg realsense.jpg budapest.jpg 11_demo.jpg 4_barcodes.jpg
		motion_original.jpg`},
}

const shopHead = `<!doctype html><meta charset="utf-8"><title>%[1]s</title>
<style>
  body { margin: 0; font: 15px "DejaVu Sans"; }
  header { padding: 18px 70px; background: #1d3557; color: #fff; font-size: 22px; }
  main { display: grid; grid-template-columns: repeat(4, 300px); gap: 22px 28px; justify-content: center; margin: 26px; }
  img { display: block; width: 300px; height: 220px; margin-bottom: 8px; object-fit: cover; }
  b { display: block; color: #b12704; }
</style>
<header>The print shop: %[1]s</header><main>`

// shop browses two pages of photos, each with a name and a price.
func shop(tb rig.TB, display *rig.Display) Script {
	tb.Helper()
	titles := []string{"New arrivals", "Best sellers"}
	cards := make([]string, len(titles))
	for n, path := range shopPhotoPaths(tb) {
		cards[n%len(titles)] += fmt.Sprintf(`<div><img src="file://%s">%s</div>`, path, priceTag(n, path))
	}
	var pages []string
	for i, title := range titles {
		path := filepath.Join(rig.Dir(tb), "shop.html")
		rig.Check(tb, os.WriteFile(path, []byte(fmt.Sprintf(shopHead, title)+cards[i]), 0o600))
		pages = append(pages, "file://"+path)
	}
	rig.NewNetwork(tb).Do(func() { display.StartChromium(pages...) })
	return inTwoTabs(display, titles[0], titles[1], 2*time.Second,
		"page down", "wheel down", "next tab", "page down", "tab seen before", "page up")
}

func shopPhotoPaths(tb rig.TB) (paths []string) {
	tb.Helper()
	for _, photos := range shopPhotos {
		for file := range strings.FieldsSeq(photos.files) {
			paths = append(paths, rig.Footage(tb, "opencv-doc", filepath.Join("usr/share/doc/opencv-doc", photos.folder, file)))
		}
	}
	return paths
}

func priceTag(n int, photo string) string {
	return fmt.Sprintf(`Print no. %d, %.16s<b>$%d.%02d</b>`, n+1, filepath.Base(photo), 9+n*7%80, n*37%100)
}
