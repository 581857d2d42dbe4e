from django.urls import include, path

from . import account_views, reset_views, views

_pages = [
    path("login/code/", views.EnterCode.as_view(), name="code"),
    path("login/second-factor/", views.FirstFactor.as_view(), name="first_factor"),
    path("login/forgot/", reset_views.Forgot.as_view(), name="forgot"),
    path("login/reset/<slug:uidb64>/", reset_views.Reset.as_view(), name="reset"),
    path("account/", account_views.account, name="account"),
    path("account/password/", account_views.ChangePassword.as_view(), name="password"),
    path("account/second-factor/", account_views.Enrol.as_view(), name="enrol"),
    path("account/second-factor/codes/", account_views.RenewCodes.as_view(), name="renew_codes"),
    path("account/second-factor/off/", account_views.TurnOff.as_view(), name="turn_off"),
]
urlpatterns = [
    path("login/", views.LogIn.as_view(), name="login"),
    path("", include((_pages, "login"))),
    # These two stand in front of the admin's own, which know no limit and no second factor.
    path("admin/login/", views.LogIn.as_view(next_page="admin:index")),
    path("admin/password_change/", account_views.account),
]
