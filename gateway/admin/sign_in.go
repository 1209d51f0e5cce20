package admin

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

// localPathPattern matches nothing that a browser could resolve to another host.
var localPathPattern = regexp.MustCompile(`^/[a-z]+(/[\w:%]+)?(\?[\w.=&%:+-]*)?$`)

type signInForm struct{ Next, ErrorMessage string }

// authenticate requires the bearer token for the API, and a session for every page except the sign-in form.
func (s *console) authenticate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		if isAPIRequest(c) {
			if apiErr := s.verifyBearerToken(c); apiErr != nil {
				c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
				return apiErr
			}
		} else if c.Path() != signInPath && !s.authenticator.hasValidSession(request) {
			var form signInForm
			if request.Method == http.MethodGet {
				form.Next = request.URL.RequestURI()
			}
			return s.writeResponse(c, http.StatusUnauthorized, "sign-in", form)
		}
		return next(c)
	}
}

func (s *console) verifyBearerToken(c echo.Context) *apiError {
	scheme, token, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return newAPIError(http.StatusUnauthorized, "Send the admin token as Authorization: Bearer")
	}
	return s.verifyToken(c, token)
}

func (s *console) verifyToken(c echo.Context, token string) *apiError {
	clientIP := s.config.ClientIP(c.Request())
	apiErr := s.authenticator.verifyToken(clientIP, token, time.Now())
	switch {
	case apiErr == nil:
	case apiErr.Status == http.StatusTooManyRequests:
		c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(int(attemptRefillInterval.Seconds())))
	default:
		s.config.Log.WarnContext(c.Request().Context(), "wrong admin token", "address", clientIP)
	}
	return apiErr
}

func (s *console) getSignInForm(c echo.Context) error {
	return s.writeResponse(c, http.StatusOK, "sign-in", signInForm{})
}

func (s *console) signIn(c echo.Context) error {
	request := c.Request()
	next := request.PostFormValue("next")
	if !localPathPattern.MatchString(next) {
		next = "/overview"
	}
	if apiErr := s.verifyToken(c, request.PostFormValue("token")); apiErr != nil {
		return s.writeResponse(c, apiErr.Status, "sign-in", signInForm{next, apiErr.Detail})
	}
	session, err := s.authenticator.signSession(time.Now().Add(sessionTTL))
	if err != nil {
		return err
	}
	c.SetCookie(s.authenticator.buildCookie(request, session, int(sessionTTL.Seconds())))
	return c.Redirect(http.StatusSeeOther, next)
}

func (s *console) signOut(c echo.Context) error {
	c.SetCookie(s.authenticator.buildCookie(c.Request(), "", -1))
	return c.Redirect(http.StatusSeeOther, signInPath)
}
