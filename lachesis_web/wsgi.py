import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lachesis_web.settings")
application = get_wsgi_application()

# Import every view now, rather than during somebody's first request.
get_resolver().check()
