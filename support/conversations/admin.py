from django.contrib import admin

from .models import Customer


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ["__str__", "external_id", "email", "created_at"]
    search_fields = ["external_id", "name", "email"]
    ordering = ["-pk"]
