package httpapi

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"
)

type healthHandler struct{ checkReady func(context.Context) error }

type healthBody struct {
	Status string `json:"status"`
}

func (healthHandler) getLiveness(c echo.Context) error {
	return c.JSON(http.StatusOK, healthBody{"ok"})
}

func (h healthHandler) getReadiness(c echo.Context) error {
	if err := h.checkReady(c.Request().Context()); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, healthBody{"ready"})
}
