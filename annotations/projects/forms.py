from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm

from annotations.projects.models import ROLE_DUTIES, Project, User


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That username or password is wrong."}

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        return User.objects.filter(username__iexact=typed).values_list("username", flat=True).first() or typed


class NewAccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["name", "username", "email"]
        help_texts = {"username": "What you will sign in with.", "email": "Only used to reset your password."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].widget.attrs.pop("autofocus", None)
        self.fields["password1"].help_text = "At least 10 characters."
        self.fields["password2"].help_text = ""


class ProfileForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["name", "email"]


class ProjectForm(forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = ["name", "description"]
        widgets = {"name": forms.TextInput({"autofocus": True}), "description": forms.Textarea({"rows": 3})}


def _roles_field(required: bool) -> forms.MultipleChoiceField:
    choices = [(role.value, f"{role.label}: {duty}") for role, duty in ROLE_DUTIES.items()]
    return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, required=required)


class RolesForm(forms.Form):
    roles = _roles_field(required=False)


class InvitationForm(forms.Form):
    roles = _roles_field(required=True)
    email = forms.EmailField(label="E-mail address", required=False)
