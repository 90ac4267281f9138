package cli

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/link"
)

// serveMetrics listens at once, so that a wrong address does not cost a run.
func serveMetrics(address string, status func() engine.Status) (*http.Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--metrics: %w", err)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(statusCollector(status), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	server := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // until it is closed
	return server, nil
}

// statusCollector reads the node's status at each scrape.
type statusCollector func() engine.Status

// Describe names none, which lets metrics appear later.
func (statusCollector) Describe(chan<- *prometheus.Desc) {}

func (c statusCollector) Collect(out chan<- prometheus.Metric) {
	family := func(kind prometheus.ValueType, name, help string, labels ...string) func(int64, ...string) {
		description := prometheus.NewDesc("pleach_"+name, help, labels, nil)
		return func(value int64, labels ...string) {
			out <- prometheus.MustNewConstMetric(description, kind, float64(value), labels...)
		}
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	s := c()
	family(gauge, "stage", "1 for the stage that the node is in.", "stage")(1, s.Stage)
	family(gauge, "progress_done", "Finished units of the last stage that counts them.")(int64(s.Done))
	family(gauge, "progress_planned", "All units of that stage.")(int64(s.Total))
	family(gauge, "trees_done", "Trees that the model has so far, at a party's main node.")(int64(s.Trees))
	family(counter, "attempts_total", "Attempts at the run, the first one too.")(int64(s.Attempts))
	family(counter, "rounds_total", "Rounds of the online phase, summed over its actors.")(int64(s.Rounds))
	bytes := family(counter, "bytes_total", "Frame bytes, to and from all peers.", "plane", "direction")
	for plane := range link.Plane(link.Planes) {
		bytes(s.Sent[plane], plane.String(), "sent")
		bytes(s.Received[plane], plane.String(), "received")
	}
	ids := family(counter, "ids_total", "Ids that a serving partner was asked about.", "outcome")
	for outcome, count := range s.Served.IDs {
		ids(int64(count), outcome)
	}
	responses := family(counter, "responses_total", "Responses to POST /score.", "status")
	for status, count := range s.Served.Responses {
		responses(int64(count), strconv.Itoa(status))
	}
	if len(s.Served.Responses) > 0 {
		description := prometheus.NewDesc("pleach_response_seconds_total", "The time that those took.", nil, nil)
		out <- prometheus.MustNewConstMetric(description, counter, s.Served.Time.Seconds())
	}
}
