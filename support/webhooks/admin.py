from django.contrib import admin

from .delivery_admin import DeliveryAdmin
from .endpoint_admin import EndpointAdmin
from .models import Delivery, Endpoint

admin.site.register(Endpoint, EndpointAdmin)
admin.site.register(Delivery, DeliveryAdmin)
