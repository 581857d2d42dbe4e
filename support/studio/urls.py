from django.contrib import admin
from django.urls import path

from . import canaries, files, overview, playground_page, providers, publishing, releases

for_staff = admin.site.admin_view

app_name = "studio"
urlpatterns = [
    path("import/", for_staff(files.import_file), name="import"),
    path("providers/<int:pk>/test/", for_staff(providers.test_connection), name="test_connection"),
    path("<int:pk>/", for_staff(overview.overview), name="team"),
    path("<int:pk>/playground/", for_staff(playground_page.playground), name="playground"),
    path("<int:pk>/publish/", for_staff(publishing.review), name="publish"),
    path("<int:pk>/publish/<int:key>/", for_staff(publishing.follow), name="publication"),
    path("<int:pk>/canary/", for_staff(canaries.canary_page), name="canary"),
    path("<int:pk>/canary/<int:number>/", for_staff(canaries.canary_page), name="canary"),
    path("<int:pk>/discard/", for_staff(releases.discard), name="discard"),
    path("<int:pk>/history/", for_staff(releases.history), name="history"),
    path("<int:pk>/releases/<int:number>/", for_staff(releases.roll_back), name="roll_back"),
    path("<int:pk>/export/", for_staff(files.export), name="export"),
]
