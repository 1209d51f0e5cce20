package app

import (
	"log/slog"
	"reflect"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/tools"
)

// Reload replaces the catalog with the tools that load returns. Calls in progress finish with the tools that they began with.
// A file in tools_dir that has errors keeps its old tools.
// If load fails, all the old tools stay.
func (a *App) Reload(load func() (config.Settings, error)) {
	previous := a.catalog.Load()
	settings, err := load()
	var catalog *tools.Catalog
	if err == nil {
		catalog, err = settings.BuildCatalog(previous)
	}
	if err != nil {
		a.catalog.Store(previous.WithReloadError(err))
		a.Log.Error("reload failed, so the previous catalog stays in use", "error", err)
		return
	}
	a.catalog.Store(catalog)
	logFileErrors(a.Log, catalog)
	a.Log.Info("reloaded", "tools", len(catalog.All()), "invalid_files", len(catalog.ListFileErrors()))

	running := a.Settings
	running.Tools, settings.Tools = nil, nil
	running.ToolFiles, settings.ToolFiles = nil, nil
	if !reflect.DeepEqual(running, settings) {
		a.Log.Warn("settings other than the tools differ from those in use, and take effect at the next start")
	}
}

func logFileErrors(log *slog.Logger, catalog *tools.Catalog) {
	for _, fileError := range catalog.ListFileErrors() {
		log.Error("a tool file has errors", "file", fileError.Path, "retained_tools", fileError.RetainedToolCount, "error", fileError.Message)
	}
}
