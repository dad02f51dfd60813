package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// prometheus is the address of a running Prometheus.
type prometheus string

// startPrometheus uses the scrape configuration of docs/metrics.md, made fast.
func startPrometheus(t *testing.T, relay *rig.Relay) prometheus {
	dir, addr := t.TempDir(), rig.FreeAddr(t)
	documented := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readFile(t, "../docs/metrics.md"))[1]
	for name, text := range map[string]string{
		"prometheus.yml": "global: {scrape_interval: 1s, evaluation_interval: 1s}\n" +
			strings.Replace(documented, "127.0.0.1:6080", strings.TrimPrefix(relay.URL, "http://"), 1),
		"screenrelay.token": relay.Token("metrics") + "\n",
		"alerts.yaml":       readFile(t, "../metrics/alerts.yaml"),
	} {
		rig.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	rig.Start(t, exec.Command("prometheus", "--config.file", dir+"/prometheus.yml", "--storage.tsdb.path", dir, "--web.listen-address", addr))
	return prometheus(addr)
}

// values returns a query's numbers, without any NaN, which draws nothing.
func (p prometheus) values(query string) (values []string, err error) {
	response, err := http.PostForm("http://"+string(p)+"/api/v1/query", url.Values{"query": {query}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Error string
		Data  struct{ Result []struct{ Value [2]any } }
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || answer.Error != "" {
		return nil, fmt.Errorf("%s: %s", response.Status, answer.Error)
	}
	for _, series := range answer.Data.Result {
		if value := fmt.Sprint(series.Value[1]); value != "NaN" {
			values = append(values, value)
		}
	}
	return values, nil
}

func (p prometheus) await(t *testing.T, query string) {
	t.Helper()
	rig.Retry(t, query, func() error {
		values, err := p.values(query)
		if err == nil && len(values) == 0 {
			return errors.New("it has no data")
		}
		return err
	})
}

// dashboardQueries returns the panels' queries and the selectors of the variables, filled in as Grafana would.
func dashboardQueries(t *testing.T, instance, screen string) (queries []string) {
	var dashboard struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct {
			Type, Title string
			Targets     []struct{ Expr string }
		}
	}
	filled := strings.NewReplacer("$instance", instance, "$screen", screen, "$__rate_interval", "5m").Replace(readFile(t, "../metrics/dashboard.json"))
	rig.Check(t, json.Unmarshal([]byte(filled), &dashboard))
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			parts := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`).FindStringSubmatch(variable.Query)
			queries = append(queries, fmt.Sprintf(`%s and {job="screenrelay",%s!=""}`, parts[1], parts[2]))
		}
	}
	for _, panel := range dashboard.Panels {
		if panel.Type != "row" && (len(panel.Targets) == 0 || !slices.Contains([]string{"stat", "timeseries"}, panel.Type)) {
			t.Errorf("%q is a %s with %d queries", panel.Title, panel.Type, len(panel.Targets))
		}
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	return queries
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	rig.Check(t, err)
	return string(text)
}
