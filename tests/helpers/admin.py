"""Use the admin's forms as a browser would."""


def form_data(client, path):
    return filled_in(client.get(path))


def filled_in(response):
    context = response.context
    forms = [context["adminform"].form]
    for inline in context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    return {field.html_name: field.value() for form in forms for field in form if field.value() is not None}


def page_of(row, view="change"):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/{view}/"


def submit(client, row, button="_save", **changes):
    return _post(client, page_of(row), changes | {button: "1"})


def add(client, kind, team, /, **fields):
    return _post(client, f"/admin/definitions/{kind}/add/?team={team.pk}", fields)


def _post(client, path, changes):
    return client.post(path, form_data(client, path) | changes, follow=True)


def errors_of(response):
    form = response.context.get("adminform")
    return {name: " ".join(messages) for name, messages in form.form.errors.items()} if form else {}
