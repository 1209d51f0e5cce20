package metrics

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// sourceTimeout is half of Prometheus's default for a scrape, so a source that hangs loses only its own gauges.
const sourceTimeout = 5 * time.Second

// source reads a group of gauges at each scrape.
type source struct {
	name string
	read func(context.Context) ([]prometheus.Metric, error)
}

type gauge struct{ desc *prometheus.Desc }

func newGauge(name, help string, labels ...string) gauge {
	return gauge{prometheus.NewDesc(name, help, labels, nil)}
}

func (g gauge) newSample(value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, value, labels...)
}

func (g gauge) newBoolSample(isTrue bool, labels ...string) prometheus.Metric {
	if isTrue {
		return g.newSample(1, labels...)
	}
	return g.newSample(0, labels...)
}

var sourceUp = newGauge("tollgate_source_up", "Whether the source could be read. If not, its gauges are absent.", "source")

// sourceCollector reads all sources concurrently. It omits the gauges of a failed source, and never serves a stale value.
type sourceCollector struct {
	sources []source
	log     *slog.Logger
}

// Describe sends nothing, so that gauges may be absent source a scrape.
func (*sourceCollector) Describe(chan<- *prometheus.Desc) {}

func (c *sourceCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), sourceTimeout)
	defer cancel()
	readings := make(chan []prometheus.Metric)
	for _, source := range c.sources {
		go func() {
			gauges, err := source.read(ctx)
			if err != nil {
				c.log.Warn("could not read metrics", "source", source.name, "error", err)
				gauges = nil
			}
			readings <- append(gauges, sourceUp.newBoolSample(err == nil, source.name))
		}()
	}
	for range c.sources {
		for _, metric := range <-readings {
			out <- metric
		}
	}
}
